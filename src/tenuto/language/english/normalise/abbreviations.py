"""Abbreviations and initials. One that is also a word is expanded only where the context proves it."""

from tenuto.language.english.normalise.rule import (
    END,
    FUNCTION_WORD,
    NEW_SENTENCE,
    STOP,
    WORD_END,
    Rules,
    Spot,
    any_of,
    table,
)

RULES = Rules(in_prose=True)

_LEADING = table(
    "Mr Mister, Mrs Missus, Messrs Messieurs, Mme Madame, Mlle Mademoiselle, Capt Captain, Lt Lieutenant,"
    "Lieut Lieutenant, Sgt Sergeant, Cpl Corporal, Pvt Private, Cmdr Commander, Supt Superintendent,"
    "vs versus, Vs Versus, approx approximately, Approx Approximately, viz namely, cf compare, Cf Compare,"
    "mr mister, mrs missus, APPROX approximately, Sts Saints, Asst Assistant,"
    "e.g for example, E.g For example, i.e that is, I.e That is"
)
_MAY_END = table(
    "Jr Junior, Esq Esquire, Ltd Limited, Inc Incorporated, Corp Corporation, Bros Brothers,"
    "Dept Department, dept department, Govt Government, govt government, Bldg Building, bldg building,"
    "Blvd Boulevard, blvd boulevard, BLVD Boulevard, Hwy Highway, hwy highway, HWY Highway, Pkwy Parkway,"
    "pkwy parkway, PKWY Parkway, ltd limited, LTD Limited, INC Incorporated, CORP Corporation, DEPT Department,"
    "jr junior, ETC et cetera, avg average, Avg Average, appt appointment, acct account, Acct Account,"
    "etc et cetera, Etc Et cetera, Assn Association, misc miscellaneous, ibid ibid, Ibid Ibid, Ph.D P H D,"
    "PhD P H D"
)
_TITLES = table(
    "Ms Miz, Prof Professor, Rev Reverend, Fr Father, Hon Honorable, Gen General, Col Colonel, Maj Major,"
    "Adm Admiral, Brig Brigadier, Gov Governor, Sen Senator, Rep Representative, Pres President,"
    "Insp Inspector, Det Detective, Mt Mount, Ft Fort, Rt Right, Wm William, Geo George, Chas Charles,"
    "Thos Thomas, Jas James, Benj Benjamin, Robt Robert, Ste Sainte, Atty Attorney, Cdr Commander"
)
_STREETS = table(
    "St Street, Dr Drive, Ave Avenue, Av Avenue, Rd Road, Ln Lane, Sq Square, Ct Court, Pl Place, Ter Terrace,"
    "Terr Terrace, Cir Circle, Cres Crescent, Trl Trail, Expy Expressway, Fwy Freeway, Tpke Turnpike"
)
_AFTER_NAME = table("Co Company, Sr Senior, Univ University") | {
    short: _STREETS[short] for short in _STREETS.keys() - {"St", "Dr", "Av", "Ter", "Cir"}
}
_DOTTED = table(
    "inc incorporated, corp corporation, prof professor, dr doctor, incl including, excl excluding"
)
_EITHER = {"Dr": ("Doctor", "Drive"), "St": ("Saint", "Street")}
_BEFORE_NUMBER = table(
    "no number, nos numbers, p page, pp pages, vol volume, vols volumes, ch chapter, chap chapter,"
    "fig figure, figs figures, sec section, art article, eq equation, para paragraph, op opus,"
    "apt apartment, pt part, ext extension, tel telephone, ver version, est established, ste suite, rm room,"
    "rte route, exp expires, ref reference, sect section, cl clause"
)
_SCRIPTURE = table(
    "Gen Genesis, Ex Exodus, Exod Exodus, Lev Leviticus, Num Numbers, Deut Deuteronomy, Ps Psalm,"
    "Prov Proverbs, Eccl Ecclesiastes, Isa Isaiah, Jer Jeremiah, Ezek Ezekiel, Matt Matthew, Rom Romans,"
    "Cor Corinthians, Gal Galatians, Eph Ephesians, Phil Philippians, Heb Hebrews, Rev Revelation"
)
_STATES = table(
    "Ala Alabama, Ariz Arizona, Calif California, Colo Colorado, Conn Connecticut, Fla Florida, Ga Georgia,"
    "Ill Illinois, Ind Indiana, Ky Kentucky, Md Maryland, Mass Massachusetts, Mich Michigan, Minn Minnesota,"
    "Nev Nevada, Okla Oklahoma, Tenn Tennessee, Tex Texas, Va Virginia, Vt Vermont, Wis Wisconsin"
)
_COMPASS = table("N north, S south, E east, W west")
_NAME = rf"(?!{NEW_SENTENCE}) ?(?:(?:de|van|von|du) )?[A-ZÀ-Þ]"
_STREET_NAME = rf"(?:\b(?!(?i:{FUNCTION_WORD}))[A-Z][A-Za-z']+|[0-9](?:st|nd|rd|th)) "


@RULES.on(rf"({any_of(*_LEADING)}){END}\.?|({any_of(*_MAY_END)}){END}{STOP}")
def _always(spot: Spot) -> str:
    return _LEADING.get(spot[1]) or _MAY_END[spot[2]]


@RULES.on(rf"(MRS?(?=\. [A-Z])|(?:DR|ST)(?=\. [A-Z]{{2}}))\.|({any_of(*_TITLES)}){END}(\.)?")
def _title(spot: Spot) -> str | None:
    if spot[1]:
        return {"MR": "Mister", "MRS": "Missus", "DR": "Doctor", "ST": "Saint"}[spot[1]]
    plain_title = spot[2] in ("Ms", "Prof", "Mt", "Ft", "Rt", "Wm")
    return _TITLES[spot[2]] if (spot[3] or plain_title) and spot.precedes(_NAME) else None


@RULES.on(rf"({any_of(*_SCRIPTURE)})\.(?= [0-9]+:[0-9])")
def _scripture(spot: Spot) -> str:
    return _SCRIPTURE[spot[1]]


@RULES.on(rf"({any_of(*_STATES)})(?=\.){STOP}")
def _state(spot: Spot) -> str | None:
    placed = spot.follows(r"\b(?i:in|at|of|from|to|near|and) (?:[A-Z][a-z]+\.? ){0,2}[A-Z][a-z]+, ")
    return _STATES[spot[1]] if placed else None


@RULES.on(rf"(?:[NS][EW]|[NSEW]){END}(?!\.[A-Z]|')(?:\.(?= [A-Z0-9]))?")
def _street_side(spot: Spot) -> str | None:
    street = rf"(?i:{any_of(*_STREETS, *_STREETS.values(), 'Blvd', 'Boulevard', 'Broadway')})\b"
    before = spot.follows(r"\b[0-9]{1,5} ") and spot.precedes(
        rf" (?:[0-9]+(?i:st|nd|rd|th)\b|(?:[A-Z]\w+ ){{0,2}}{street})"
    )
    numbered = spot.precedes(rf" [0-9]+(?:st|nd|rd|th) {street}")
    after = spot.follows(rf"[0-9].* {street}\.?,? ") and not spot.precedes(_NAME)
    return (
        " ".join(_COMPASS[side] for side in spot[0].rstrip(".")).title()
        if before or numbered or after
        else None
    )


@RULES.on(rf"((?i:{any_of(*_STREETS)})){END}(?!'){STOP}")
def _street_in_any_case(spot: Spot) -> str | None:
    """Without its capital, or all in capitals, it needs a house number or the like."""
    short = spot[1]
    if short in ("St", "Dr") or (
        short in ("ST", "DR", "st", "dr") and spot.precedes(r" (?!apt|suite|APT|SUITE)[A-Z]{2}")
    ):
        return None
    word = "[A-Z]+" if short.isupper() else "[A-Za-z]+"
    name = rf"(?:(?!(?i:{FUNCTION_WORD})){word}\.?|[0-9]+(?i:st|nd|rd|th)) "
    numbered = spot.follows(rf"\b[0-9]{{1,5}}[A-Za-z]? (?:{name}){{1,3}}|[0-9](?i:st|nd|rd|th) ")
    placed = short in ("st", "ave", "rd", "ln") and spot.follows(
        rf"\b(?:on|at|down|along|off|to|near|from|onto) (?:{name}){{1,2}}|\b[A-Z][a-z]+ "
    )
    is_other = (
        short.islower()
        and not spot[0].endswith(".")
        and spot.precedes(rf" (?!{FUNCTION_WORD}|near|apt|today)[a-z]")
    )
    return (
        _STREETS[short.title()]
        if (numbered or placed) and not is_other and not spot.precedes(" ?(?:ft|mi?|km)\\b")
        else None
    )


@RULES.on(rf"({any_of(*_DOTTED)})\.(?= )|(inc|corp)(?=\.)")
def _dotted_word(spot: Spot) -> str | None:
    if spot[1] == "inc" and spot.precedes(" (?i:vat|tax|gst)"):
        return "including"
    return _DOTTED[spot[1] or spot[2]]


@RULES.on(rf"(?:(?:[NSEW]\.)?[NS]\.[EW]|[NSEW]){END}(?!\.[A-Z]|'){STOP}")
def _compass(spot: Spot) -> str | None:
    letters = spot[0].replace(".", "")
    bearing = spot.follows(r"[0-9][°′″] ?|°[0-9 .'′]*[0-9]['\"] ?") or (
        spot.follows(r"\b(?:miles?|km|mi?\.?) ") and spot.precedes(" (?:of|by|from) ")
    )
    # Initials stand by a name, and a postal district after one.
    named = spot.precedes(_NAME + r"|,? (?:and|&) [A-Z]") or spot.follows(r"\w [A-Z][a-z]+,? |^[A-Z][a-z]+, ")
    return " ".join(map(_COMPASS.__getitem__, letters)) if bearing or (letters[1:] and not named) else None


@RULES.on(rf"(Dr|St){END}{STOP}")
def _street(spot: Spot) -> str | None:
    numbered = spot.follows(rf"\b[0-9]{{1,3}}[A-Z]? (?:{_STREET_NAME}){{1,2}}|[0-9](?:st|nd|rd|th) ")
    named = spot.follows(_STREET_NAME) and not spot.precedes(_NAME)
    return _EITHER[spot[1]][1] if numbered or named else None


@RULES.on(rf"(Dr|St){END}\.?")
def _doctor_or_saint(spot: Spot) -> str:
    return _EITHER[spot[1]][0]


@RULES.on(rf"({any_of(*_AFTER_NAME)}){END}(?!-){STOP}")
def _after_name(spot: Spot) -> str | None:
    if spot[1] == "Co" and (not (spot[0].endswith(".") or spot.follows("& ")) or spot.precedes(_NAME)):
        return None
    named = spot.follows(rf"{_STREET_NAME}|[a-z], |& |and " if spot[1] in ("Co", "Sr") else _STREET_NAME)
    return _AFTER_NAME[spot[1]] if named and not spot.precedes(" Maria") else None


@RULES.on(rf"((?i:{any_of(*_BEFORE_NUMBER)}))\.")
def _before_number(spot: Spot) -> str | None:
    short = spot[1].lower()
    roman = short in ("vol", "vols", "ch", "chap", "pp", "pt") and spot.precedes(r" (?:[IVXL]+|[ivxl]+)\b")
    if not (spot.precedes(r" ?#?[0-9]") or roman) or spot[1] == "P":
        return None
    if spot[1] in ("no", "art", "fig", "figs", "chap") and spot.follows(
        r"\b(?:said|says?|was|is|answered|replied|or|of|an?|the|old|modern),? "
    ):
        return None
    return _BEFORE_NUMBER[short]


@RULES.on(r"(?:ca?\.(?= ?[0-9]{2})|v\.?(?= [A-Z])|[vV](?=[0-9]+\.[0-9])|al\.|w/o\b|w/(?= )|[Nn]/[Aa]\b)")
def _lower_case(spot: Spot) -> str | None:
    short = spot[0].rstrip(".").lower()
    if short == "v":
        return "version" if spot.precedes("[0-9]") else "versus" if spot.follows(r"[A-Z][\w.]* ") else None
    if short == "al":
        return "al" if spot.follows(r"\bet ") else None
    return {"w/o": "without", "w/": "with", "n/a": "N A"}.get(short, "circa")


@RULES.on(rf"[A-Za-z](?:\.[A-Za-z]){{1,7}}{WORD_END}(?:\.?('s){END}|{STOP})")
def _dotted(spot: Spot) -> str:
    return " ".join(spot[0].removesuffix(spot[1]).replace(".", "").upper()) + spot[1]


@RULES.on(rf"([A-Z])\.(?={_NAME}|,)")
def _initial(spot: Spot) -> str | None:
    if spot[1] == "I" and not (spot.precedes(r" [A-Z]\.") or spot.follows(r"(?:\b[A-Z]\.|\w [A-Z][a-z]+) ")):
        return None
    return spot[1]
