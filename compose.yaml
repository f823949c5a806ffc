# See docs/server.md.
services:
  tenuto:
    build: .
    # Other containers of this file reach it at http://tenuto:8880/v1.
    command: ["serve", "--host", "0.0.0.0", "--allow-host", "tenuto"]
    environment:
      TENUTO_API_KEY: ${TENUTO_API_KEY:?set it to a secret of your own}
      HF_ENDPOINT: # a mirror of the model hub, if you have set one
    ports:
      - 127.0.0.1:8880:8880
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    restart: unless-stopped

volumes:
  data:
