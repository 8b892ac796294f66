"""What column names and labels say, in the main European languages."""

import re
import unicodedata
from functools import lru_cache

_MONTHS = (
    "january januar janvier enero gennaio janeiro januari janner jaen styczen tammikuu stycznia январь января",
    "february februar fevrier febrero febbraio fevereiro februari luty helmikuu lutego февраль февраля",
    "march marz maerz mrz mars marzo marco maart mrt marts marzec maaliskuu marca март марта",
    "april avril abril aprile kwiecien huhtikuu kwietnia апрель апреля",
    "may mai mayo maggio maio mei maj toukokuu maja маи мая",
    "june juni juin junio giugno junho czerwiec kesakuu czerwca июнь июня",
    "july juli juillet julio luglio julho lipiec heinakuu lipca июль июля",
    "august aout agosto augustus augusti sierpien elokuu sierpnia август августа",
    "september septembre septiembre settembre setembro wrzesien syyskuu wrzesnia сентябрь сентября",
    "october oktober octobre octubre ottobre outubro pazdziernik lokakuu pazdziernika октябрь октября",
    "november novembre noviembre novembro listopad marraskuu listopada ноябрь ноября",
    "december dezember decembre diciembre dicembre dezembro desember grudzien joulukuu grudnia декабрь декабря",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag samstag "
    "sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miercoles jueves viernes sabado domingo "
    "lunedi martedi mercoledi giovedi venerdi sabato domenica maandag dinsdag woensdag donderdag vrijdag "
    "zaterdag zondag"
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
} | {"mar": 3}
WEEKDAYS = {name[:length] for name in _WEEKDAYS.split() for length in (2, 3, 4, 5, len(name))} - set(MONTHS)

_PARTS = {
    "year": "year|years|yr|yyyy|yy|jahr|annee|an|ano|anio|anno|jaar|ar|aar|rok|vuosi|fy",
    "quarter": "quarter|qtr|q|quartal|trimestre|kwartaal|kvartal",
    "month": "month|months|mnth|mon|mth|mo|mm|monat|mois|mes|mese|maand|manad|maned",
    "week": "week|wk|weeknum|epiweek|kw|woche|kalenderwoche|semaine|semana|settimana|vecka",
    "day": "day|dy|dd|da|dom|tag|jour|dia|giorno|dag",
    "day_of_year": "doy|yday|julian|dayofyear",
    "hour": "hour|hr|hh|he|hhmm|hourending|stunde|heure|heures|hora|ora|uur",
    "minute": "minute|min|mn|mi|minuto",
    "second": "second|sec|ss",
    "period": "period|periode|periodo|interval|sp",
}
_FILLERS = r"\b(of|the|no|nr|num|number|name|calendar|iso|mmwr|fiscal|financial|ending|beginning|end|start|utc|lst|"
_FILLERS += r"local|standard|arrival|date|order|sale|report|reporting|ref|settlement|trading|delivery|code|id)\b"


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


TIME = _pattern(
    r"\w*date|dates|\w*datum|\w*time|timestamp|ts|ds|dt|epoch|unix|zeit\w*|uhrzeit|fecha|data|dato|tid|tijd|temps|"
    rf"period\w*|yyyymm\w*|year ?month|year ?week|mtu|{'|'.join(_PARTS[p] for p in ('year', 'quarter', 'week'))}|"
    r"month|monat|mois|mes|mese|day|tag|jour|dia|hour|heures?|hora"
)
SIDE_TIME = _pattern(
    r"end|to|bis|fin|until|updated?|modified|released?|published|revised|ship\w*|due|birth|dob|expir\w*|realtime|"
    r"retrieved|vintage|sunrise|sunset|duration|close"
)
TOTAL = _pattern(
    r"\w*totals?|totale?s?|totaal|sum|summe|somme|suma|\w*gesamt\w*|average|avg|mean|median|annual|all|m13|q05|a01|"
    r"ytd|min|max|minimum|maximum|moyenne|mittel\w*|durchschnitt"
)
METADATA = _pattern(
    r"units?|preunit|einheit|unite|unidad|source|notes?|type|frequency|ticker|id|cdid|release|updated|generated|"
    r"created|exported|author|series|description|scale|publication|multiplier|currency|identifier"
)
IDENTIFIER = _pattern(
    r"id|ids|code|key|index|idx|row|rownames|instant|unnamed|uid|fips|zip|postcode|sku|ean|iso\d|stn|wban|"
    r"(sou|sta|geo|loc|user|customer|store|item|product|station|site|order)id|"
    r"(no|nr)$|^record$|invoice\w*|receipt|"
    r"(order|station|store|customer|account|serial|item|product|line|transaction|ticket|card|site|meter) num\w*"
)
KEY = _pattern(r"store|shop|item|product|dept|department|station|site|region|branch|sensor|meter|zone|series|group")
COORDINATE = _pattern(r"lat|latitude|lon|long|lng|longitude|elevation|altitude|easting|northing")
FLAG = _pattern(r"flags?|quality|qn|status|footnotes?|decimals|scalar|weekday|dow|season|holiday|unc|uncertainty")
LEVEL = _pattern(
    r"temp\w*|price|preis|prix|precio|rate|ratio|index|level|percent|pct|humidity|pressure|speed|close|open|balance|"
    r"load|mw|kw|power|voltage|ppm|reading|rating|score|average|avg|mean|weight|height|stock|inventory|concentration"
)
FLOW = _pattern(
    r"sales?|revenue|amount|total|quantity|qty|units|sold|orders?|count|cnt|income|spend|cost|payments?|debit|credit|"
    r"profit|turnover|umsatz|betrag|menge|anzahl|montant|ventes?|quantite|ventas?|importe|cantidad|vendite|omzet|"
    r"money|paid|gross|net|visits|rows"
)
TARGETS = (
    _pattern(
        r"^(y|target|value|obs value|valor|valeur|valore|wert|close|close last|last|dernier|schluss\w*|ultimo|"
        r"zuletzt|cloture|cierre|chiusura|fechamento|slot|slotkoers|zamkniecie)$"
    ),
    _pattern(
        r"sales|revenue|turnover|umsatz|ventes|ventas|vendite|omzet|"
        r"demand|close|^(total|total amount|cnt|amount|price|consumption|consommation|load)$"
    ),
    _pattern(
        r"value|total|count|cnt|amount|betrag|montant|importe|sold|load|\w*last|consum\w*|consommation|\w*verbrauch|"
        r"passengers|visitors|visits|sessions|cases|incidence|inzidenz"
    ),
    _pattern(r"quantity|qty|units|orders|menge|average|mean|avg|tavg|temp|temperature|[km]wh?"),
)
PLANNED = _pattern(r"plan\w*|budget\w*|forecast\w*|promo\w*|discount|markdown\w*|spend|schedul\w*|^(list )?price$")
SIDE_MEASURE = _pattern(r"adj|adjusted|forecast\w*|prevision|prognose|budget|plan|change|lag|previous|tax|unit|cost")


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Text in lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """A name as plain words: `Weekly_Sales` and `weeklySales` are both `weekly sales`."""
    return " ".join(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def says(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(words_of(name)))


def weekday_numbers(names: list[str]) -> dict[str, int]:
    """The names that are days of the week, from 0 for Monday, if five or more days are named in one language."""
    days, words = _WEEKDAYS.split(), {name: words_of(name) for name in names}
    found: dict[str, int] = {}
    for start in range(0, len(days), 7):
        week = list(enumerate(days[start : start + 7]))
        named = {name: at for name, word in words.items() for at, day in week if word[1:] and day.startswith(word)}
        found = max(found, named, key=len)
    return found if len(set(found.values())) == len(found) >= 5 else {}


def part_named(name: str) -> str | None:
    """The part of a time that a column's name stands for, such as `month` for `Monat` or `Month number`."""
    words = re.sub(_FILLERS, " ", words_of(re.sub(r"\(.*?\)", "", name))).split()
    whole = {"day year": "doy", "julian day": "doy", "day month": "day", "hour day": "hour"}
    whole |= {"week year": "week", "month year": "month"}
    word = whole.get(" ".join(words), " ".join(words))
    return next((part for part, names in _PARTS.items() if word in names.split("|")), None)
