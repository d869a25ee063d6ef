"""What headings and labels tend to mean, in the main European languages."""

import re

from xlclust.cells import Cell
from xlclust.periods.formats import UNITS, spell
from xlclust.words import Vocabulary, words_of

_TOTAL = (
    "total totals totale totales totaal totalt subtotal* grandtotal sum summe *summe gesamt* *ergebnis result "
    "somme suma"
)
TOTAL = Vocabulary(_TOTAL)
ONLY_TOTAL = Vocabulary(f"{_TOTAL} grand sub sous overall general generale geral all")
SUMMARY = Vocabulary(f"{_TOTAL} avg average mean median min max ytd mat ltm growth share rank stdev sd cv moyenne")
_STATISTIC = "avg average mean median min minimum max maximum count stdev mittelwert moyenne"
STATISTIC, ANY_TOTAL = Vocabulary(_STATISTIC), Vocabulary(f"{_TOTAL} {_STATISTIC} all")

ITEM = Vocabulary(
    "sku* item* material matnr materialn* article* artikel* articulo articolo product* produ[ck]t* produto "
    "produit prodotto part partn* artnr stockcode series ean upc gtin asin"
)
PLACE = Vocabulary(
    "store* shop location* loc warehouse* whse plant werk werks site dc branch depot outlet filiale magasin "
    "office org organi[sz]ation center centre"
)
PARTNER = Vocabulary("customer* cust client kunde* vendor supplier lieferant* manufacturer mfr parent")
CODE = Vocabulary("id code no nr num number key ref reference brand customer* client kunde region dept department")
MARKET = Vocabulary("country channel market state city account company territory")
BESIDE_DEMAND = Vocabulary("working days workdays arbeitstage growth yoy variance change vs ly py cumulative")
DESCRIPTION = Vocabulary(
    "desc descr* *description name text *bezeichnung beschreibung libelle designation comment* note notes"
)
GROUP = Vocabulary("categor* kategorie famil* *group *gruppe class type line hierarchy status")
DOCUMENT = Vocabulary(
    "invoice* order document doc transaction* receipt ticket po beleg* rechnung* auftrag* vbeln factur[ae] pedido"
)
ROW_NUMBER = Vocabulary("# row index unnamed")

QUANTITY = Vocabulary(
    "qty* quantit* quantidade units demand* volume *menge absatz stuck cantidad unidades aantal antal pieces pcs "
    "cases shipments shipped sold consumption usage qte qta ilosc mnozstvi anzahl verbrauch cnt kwmeng"
)
MAYBE_QUANTITY = Vocabulary("sales actual* orders count ventes ventas vendite history ist")
PRICE = Vocabulary("*price *preis prix precio prezzo prijs")
MEASURE = Vocabulary(
    "*price *preis prix precio prezzo prijs *cost costs revenue value amount umsatz *wert margin discount weight "
    "stock inventory onhand lead leadtime moq safety usd eur gbp montant valeur importe valor valore wartosc "
    "netwr profit bestand hand available cumulative ly py ytd affaires fatturato omzet ingresos"
)
SHARE = Vocabulary("percent* pct share prozent")
# What may stand beside a measure's name, as in "Sum of net sales" or "Stock on hand".
_QUALIFIER = Vocabulary("sum of total net gross on in unit last prior year stat statistical consensus final")
MEASURES_HEADING = Vocabulary("figure* measure* metric* scenario version variable indicator kennzahl values series")
RUNNING_TOTAL = Vocabulary("ytd qtd mtd cumul* cum kumul* running accumulated yeartodate")
NOT_SALES = Vocabulary("prices purchas* receipts production supply returns stocks costs margins")
COPY = Vocabulary("copy kopie copie backup bak old archive original raw")
MOVEMENT = Vocabulary("movement* mvt transaction direction type bewegung* buchung* mouvement sens movimiento tipo")
RECEIPTS = Vocabulary("goods in receipts? purchases? *eingang zugang einkauf entrees? entradas? compras?")
ISSUES = Vocabulary("goods out issues? sales? *ausgang abgang verkauf sorties? salidas? ventas?")
OVERVIEW = Vocabulary("pivot* summary overview dashboard ubersicht synthese resumen")
RETURNS = Vocabulary("return* retour* cancel* backorder* promo*")
FORECAST = Vocabulary("forecast* fcst fct fc plan planned budget bud aop target prognose prevision* presupuesto ppto")

DATE = Vocabulary("*date *datum fecha data timestamp datetime ds erdat budat fkdat")
NOT_A_PERIOD = Vocabulary("launch* intro* expir* first last since updated modified extract* printed life age")
_CALENDAR = Vocabulary("hour weekday dayofweek dow weeknum weekofyear")
_CALENDAR_DETAIL = Vocabulary("no nr num number id of iso fiscal calendar")
_IDENTIFIER = Vocabulary(
    "id code no nr key ref sku zip plz postleitzahl ean upc gtin # *nummer phone telephone fips geoid isbn imei "
    "naics siret siren codigo codice"
)
CODE_ENDING = Vocabulary("cod cd num nbr nro number postal cep pin")
_CATEGORY = Vocabulary("label name class cluster target region channel store")
_MISSING = Vocabulary("n a na nan null none nil tbd tbc missing unknown x")


def means_missing(cell: Cell) -> bool:
    """An error value, or a word that stands in for a number."""
    marked = words_of(cell) in ((), ("k", "a"), ("n", "d"), ("n", "v"))
    return isinstance(cell, str) and (marked or bool(re.match(r"#\w", cell)) or _MISSING.is_all_of(cell))


def says_something(cell: Cell) -> bool:
    return cell is not None and not means_missing(cell)


def names_a_key(heading: Cell) -> bool:
    return any(heading in words for words in (ITEM, PLACE, CODE, GROUP, DOCUMENT, ROW_NUMBER))


def ends_in_a_key(heading: Cell) -> bool:
    """The last word says what a column is: Sales office and Cost centre are keys, but Units per store is not."""
    words = words_of(heading)
    last = words[-1] if words and not {"per", "by", "in", "at"} & set(words) else None
    return last in PLACE or last in _IDENTIFIER


def names_another_measure(heading: Cell) -> bool:
    """Such as Revenue, Forecast qty or Units per case."""
    words = words_of(heading)
    rate = "per" in words[1:-1] and not any(words[-1] in unit for unit in (*UNITS.values(), PLACE, ITEM))
    return rate or heading in MEASURE or heading in FORECAST or heading in SHARE or "%" in str(heading)


def beside_the_measure(name: Cell) -> set[str]:
    """The words that say whose measure it is: none for "Net sales", and "chicken" for "Chicken stock"."""
    kinds = (QUANTITY, MAYBE_QUANTITY, MEASURE, FORECAST, SHARE, _QUALIFIER)
    return {word for word in words_of(name) if not any(word in kind for kind in kinds)}


def may_name_demand(heading: Cell) -> bool:
    return heading in QUANTITY or heading in MAYBE_QUANTITY


def names_a_measure(heading: Cell) -> bool:
    measured = may_name_demand(heading) or names_another_measure(heading) or heading in SUMMARY or heading in RETURNS
    return measured and not ends_in_a_key(heading)


def is_calendar_heading(heading: Cell) -> bool:
    """Such as Year or Week no, but not a series called M or W12."""
    words = [word for word in words_of(heading) if word not in _CALENDAR_DETAIL]
    kinds = (*UNITS.values(), DATE, _CALENDAR)
    is_a_word = len("".join(words)) > 2 or heading in ("KW", "CW")
    return is_a_word and all(any(word in kind for kind in kinds) for word in words)


def is_field_name(heading: Cell) -> bool:
    """Such as Store or Unit price, but not Store 12."""
    kinds, words = (ITEM, PLACE, CODE, QUANTITY, MEASURE), words_of(heading)
    return bool(words) and all(word == "unit" or any(word in kind for kind in kinds) for word in words)


def names_an_identifier(heading: Cell) -> bool:
    """Such as Customer ID or Order no, but not Number of orders or NO."""
    words = words_of(heading)
    if heading == "NO" or not words or "of" in words:
        return False
    numbered = words[-1] in ("number", "num") and any(heading in kind for kind in (ITEM, PLACE, PARTNER, DOCUMENT))
    return numbered or words[-1] in _IDENTIFIER or words[0] == "unnamed" or (len(words) == 1 and words[0] in _CATEGORY)


def names_a_time(sheet: str) -> bool:
    """Such as 2024, Sales Jan-24 or KW 3, but not Sheet2 or Stock 2024."""
    dated = re.search(r"@|(?<!\d)20\d\d(?!\d)|\b[wpq] \d", spell(sheet).tokens)
    return bool(dated) and not (names_another_measure(sheet) or sheet in NOT_SALES)


def may_tag_a_period(tag: str) -> bool:
    """Such as the Sales of "Sales Jan-24", but not the Total of "Total 2024" or the Store of "Store 12"."""
    return not (tag in SUMMARY or names_a_key(tag))
