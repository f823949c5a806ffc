from tenuto.cli import main

raise SystemExit(main())
