"""What a header means, in several languages.

A header must be nothing but a known phrase and filler, so ``mother_first_name`` means nothing.
"""

import re
from functools import lru_cache

from linkagekit._values.headers import header_words

_FILLER = re.compile(
    r"\b(patient|pat|pt|person|client|customer|cust|member|voter|student|employee|res|residence"
    r"|residential|current|legal|of|de|di|del|the|txt|cd|\d)\b"
)
_NAME = "(names?|nm)"
_LINE = "(home|work|day|evening|main|primary|secondary|other|alt|alternate|contact|personal)?"
_BIRTH = "(birth|born|dob|b|naissance|nacimiento|nascita|geburts|geboorte)"
_PHRASES = {
    "given_name": rf"(first|given|fore|christian|f){_NAME}|{_NAME}(first|given)|first|given"
    "|prenoms?|vorname|voornaam|nombres?|nome|fornamn|fornavn|imie",
    "middle_name": rf"(middle|midl|mid|second|m)({_NAME}|initials?)|middle|mi|{_NAME}middle",
    "surname": rf"(last|family|sur|l){_NAME}|{_NAME}(last|family)|last|family|nom(famille)?"
    "|nachname|familienname|achternaam|apellidos?|cognome|sobrenome|efternamn|etternavn|nazwisko",
    "maiden_name": rf"(maiden|birth|former|previous|prior)(last|sur|family)?{_NAME}|maiden"
    "|geburtsname|nomnaissance|nomjeunefille|meisjesnaam",
    "suffix": rf"{_NAME}?(suffix|sufx)",
    "full_name": rf"(full|whole|complete)?{_NAME}|nomcomplet|nombrecompleto|nomecompleto|naam",
    "sex": "(sex|gender)(code)?|sexe|sexo|sesso|genero|geschlecht|geslacht",
    "birth_date": rf"{_BIRTH}(date|dt|datum)|(date|dt|fecha|data){_BIRTH}|dob|born|birthday|bday",
    "birth_year": rf"{_BIRTH}(year|yr|yyyy|jahr|jaar)|(year|yr|annee|ano|anno){_BIRTH}|yob",
    "age": "age(years)?|alter|edad|leeftijd",
    "phone": rf"{_LINE}((tele)?phones?|tel|telefono?|telefone|telefoon|(mobile|cell)(phone)?"
    rf"|handy|movil)(number|num|no|nr|nummer)?{_LINE}",
    "email": rf"{_LINE}(e?mails?|courriel|correo(electronico)?)(address|addr)?{_LINE}",
    "ssn": "ssn(last)?|socialsecurity(number|num|no)?|socsec(id|no)?",
    "address": "(home|street|full|postal|mailing)?(address|addr)(line)?|street(name)?|adresse"
    "|anschrift|strasse|rue|direccion|domicilio|calle|indirizzo|endereco|adres|straat",
    "house_number": "(house|street)(number|num|no|nr)|hausnummer|huisnummer",
    "unit": "(unit|apt|apartment|flat|suite)(number|num|no)?",
    "town": "(home)?(city|town)(name)?|suburb|locality|ville|stadt|(wohn)?ort|ciudad|citta|cidade"
    "|(woon)?plaats",
    "state": "state|province|bundesland|provincia",
    "postcode": "(home)?(zip|post|postal)(code)?|plz|postleitzahl|codepostal|codigopostal|cep",
    "latitude": "(geo|gps)?(lat|latitude|latitud|breitengrad)",
    "longitude": "(geo|gps)?(lon|lng|long|longitude|longitud|langengrad)",
    "place": "coordinates|coords|latlo?ng?|gps",
}
_SECOND_LINE = re.compile(r"(street )?(address|addr|street)( line)? 2")
_SERIAL = re.compile(r"(?:[a-z]|col|column|field|var|variable|attr|attribute|unnamed)?\d*")
IDENTIFYING = frozenset(
    [
        "given_name",
        "surname",
        "full_name",
        "birth_date",
        "phone",
        "email",
        "ssn",
        "address",
        "postcode",
        "place",
    ]
)


def plain_header(column: object) -> str:
    return header_words(column).replace(" ", "")


def is_serial(column: object) -> bool:
    """Tell whether a header only gives a column's place, as ``V3``, ``B`` and ``Column 2`` do."""
    return bool(_SERIAL.fullmatch(plain_header(column)))


@lru_cache(maxsize=4096)
def header_meaning(column: object) -> str | None:
    header = header_words(column)
    if _SECOND_LINE.fullmatch(header):
        return "unit"
    phrase = _FILLER.sub("", header).replace(" ", "")
    return next((name for name, own in _PHRASES.items() if re.fullmatch(own, phrase)), None)
