"""Taking the town and the postcode off a line of an address."""

import re

_POSTCODE = (
    r"\d{5}-\d{4}|\d{4,6}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|\d{4} ?[A-Z]{2}"
)
_LAST = re.compile(rf"[ ,]+({_POSTCODE})(?:[ ,]+[^\W\d][^\d,]*)?$", re.IGNORECASE)
_BEFORE_TOWN = re.compile(rf", *({_POSTCODE}) +([^\d,]+)(?:,[^\d,]*)?$", re.IGNORECASE)
_STATE = re.compile(
    r"(?:, *[A-Za-z]{2}| +(?!ST|RD|DR|LN|PL)[A-Z]{2}|[ ,]+(?:NSW|VIC|QLD|TAS|ACT))$"
)
_UNITS = r"apt|apartment|unit|suite|ste|flat|floor|fl|room|rm|bldg|building|lot|box"
UNIT = re.compile(rf"(?:\b(?:{_UNITS})\b\.?|#)", re.IGNORECASE)
_TYPES = (
    r"st|street|ave?|avenue|rd|road|dr|drive|ln|lane|blvd|boulevard|ct|court|pl|place|way|ter"
    r"|terrace|cir|circle|hwy|highway|pkwy|parkway|close|crescent|sq|square"
)
STREET = re.compile(
    rf"\d\w*,? .*?\w +(?:{_TYPES})\b\.?(?: +(?:[NS][EW]?|[EW])\b\.?)?(?: +{UNIT.pattern} *[\w-]+)*",
    re.IGNORECASE,
)


def split_address(line: str) -> tuple[str, str, str]:
    """Give the street with its unit, the town and the postcode. A state is dropped.

    Examples
    --------
    >>> split_address("12 Heron Ave Apt 3, Lake Mark, MA 02217")
    ('12 Heron Ave Apt 3', 'Lake Mark', '02217')
    >>> split_address("Torstr. 5, 10119 Berlin")
    ('Torstr. 5', 'Berlin', '10119')
    """
    line, postcode = ", ".join(filter(None, map(str.strip, line.splitlines()))), ""
    if (found := _BEFORE_TOWN.search(line)) and not STREET.search(found[0]):
        return line[: found.start()], found[2].strip(), found[1]
    found = _LAST.search(line)
    if found and not STREET.search(found[0]):
        rest = line[: found.start()]
        if not UNIT.fullmatch(rest.rpartition(" ")[2]):  # as in Suite 1200
            line, postcode = rest, found[1]
    if postcode or line.count(",") > 1:
        line = _STATE.sub("", line)
    street, comma, town = line.rpartition(",")
    if not comma:
        found = STREET.match(line)
        street, town = (found[0], line[found.end() :]) if found else (line, "")
    if re.search(r"\d", town) or UNIT.match(town.strip()) or street.strip().isdigit():
        return line, "", postcode
    return street.strip(), town.strip(), postcode
