"""A number with its unit: `684 g`, `45 m²`, `1,2 кг`."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from sitesift.lazy_pattern import lazy

# For each thing measured, its units: the symbol that a table gives, its size, and how else pages spell it.
_UNITS: dict[str, dict[str, tuple[str, str]]] = {
    "weight": {
        "µg": ("0.000001", "μg mcg"), "mg": ("0.001", "мг"), "t": ("1000000", "tonne tonnes т"),
        "g": ("1", "gr gm gms gram grams gramm gramme grammes gramos grammi г гр 克 グラム"),
        "kg": ("1000", "kgs kilo kilos kilogram kilograms kilogramm кг 公斤 千克"),
        "oz": ("28.349523125", "ounce ounces"), "lb": ("453.59237", "lbs pound pounds"),
    },
    "length": {
        "nm": ("0.000000001", ""), "µm": ("0.000001", "μm"), "mm": ("0.001", "мм 毫米"),
        "cm": ("0.01", "cms см 厘米"), "m": ("1", "meter meters metre metres mètres metros metri м 米"),
        "km": ("1000", "kms kilometer kilometers kilometres км 公里"),
        "in": ("0.0254", 'inch inches zoll " ″'),
        "ft": ("0.3048", "feet foot"), "yd": ("0.9144", "yds yards"), "mi": ("1609.344", "mile miles"),
    },
    "area": {
        "cm²": ("0.0001", "cm2"), "m²": ("1", "m2 sqm qm mq kvm м² м2 квм ㎡ 平米 平方米"),
        "km²": ("1000000", "km2 sqkm км² км2"), "ha": ("10000", "hectare hectares hektar га"),
        "ft²": ("0.09290304", "ft2 sqft squarefeet sf"), "mi²": ("2589988.110336", "sqmi"),
        "acre": ("4046.8564224", "acres ac"),
    },
    "volume": {
        "ml": ("0.001", "mL мл 毫升"), "cl": ("0.01", "cL"), "dl": ("0.1", ""),
        "cm³": ("0.001", "cm3 cc ccm"),
        "l": ("1", "L ltr liter liters litre litres litros litri л 升"), "m³": ("1000", "m3 м³ м3"),
    },
    # A pint or a gallon is one size in the United States and another in Britain.
    "fluid volume": {"fl oz": ("1", "floz")}, "capacity": {"gal": ("1", "gallon gallons")},
    "data size": {
        "kB": ("1e3", "KB Ko КБ"), "MB": ("1e6", "Mo МБ"), "GB": ("1e9", "Gb gb Go ГБ Гб"),
        "TB": ("1e12", "To ТБ"),
        "KiB": ("1024", ""), "MiB": ("1048576", ""), "GiB": ("1073741824", ""), "bytes": ("1", "byte"),
    },
    "data rate": {"Mbit/s": ("1", "Mbps"), "Gbit/s": ("1000", "Gbps"), "kbit/s": ("0.001", "kbps")},
    "power": {
        "W": ("1", "watt watts Вт"), "kW": ("1000", "KW kw кВт"), "MW": ("1e6", ""),
        "hp": ("745.69987", "HP bhp"),
        "PS": ("735.49875", "CV cv лс"),
    },
    "energy": {
        "kcal": ("4.184", "cal calories kalorien ккал"), "kJ": ("1", "kj"),
        "Wh": ("3.6", ""), "kWh": ("3600", ""),
    },
    "frequency": {"Hz": ("1", "Гц"), "kHz": ("1e3", ""), "MHz": ("1e6", "МГц"), "GHz": ("1e9", "ГГц")},
    "speed": {"km/h": ("1", "kph kmh км/ч"), "mph": ("1.609344", ""), "m/s": ("3.6", "м/с")},
    "pressure": {"bar": ("100000", ""), "psi": ("6894.757", ""), "hPa": ("100", ""), "kPa": ("1000", "")},
    "charge": {"mAh": ("1", "мАч"), "Ah": ("1000", "")},
    "voltage": {"V": ("1", "volt volts"), "kV": ("1000", "")},
    "time taken": {"ms": ("1", "мс"), "s": ("1000", "")},
    "torque": {"Nm": ("1", "")},
    "sound": {"dB": ("1", "")},
    "rotation": {"rpm": ("1", "")},
    "light": {"lm": ("1", "lumen lumens")},
    "resolution": {"MP": ("1", "megapixels")},
    "temperature": {"°C": ("1", "℃ ºC")},
    "temperature in F": {"°F": ("1", "℉ ºF")},
    "fuel economy": {"mpg": ("1", "")},
}  # fmt: skip
_SIZES = {unit: (thing, Decimal(size)) for thing, its in _UNITS.items() for unit, (size, _) in its.items()}
_SYMBOLS = {
    spelling: unit
    for its in _UNITS.values()
    for unit, (_, others) in its.items()
    for spelling in (unit, *others.split())
}
# In capitals these are other things: "5G", "2M", "12 IN", "4 Ft" (forints), "5 Mi".
_ONLY_AS_WRITTEN = frozenset("g m t s l in ft mi ha ms nm ac sf cc gm gr г м т л".split())
_QUANTITY = lazy(
    r"(?P<lead>(?:approx\.?|about|ca\.?|circa|env\.?|около|[~≈]) ?)?"
    r"(?P<number>[-−]?(?:\d(?:[\d.,'’ ]*\d)?|\.\d+)) ?(?P<unit>[^\d\s.,][^\d]{0,12}?(?:\^?[23])?)\.?",
    re.IGNORECASE,
)
# Neither is a quantity: a year in Russian, and a decade.
_YEARS = lazy(r"\d{4} ?г\.|\d+0s")
_CONVERTED_DIGITS = 10


class Quantity(NamedTuple):
    number: str  # as written
    unit: str
    worded: bool  # "about 45 m²"


@lru_cache(maxsize=4096)
def find_quantity(text: str) -> Quantity | None:
    if not (found := _QUANTITY.fullmatch(text)) or _YEARS.fullmatch(text):
        return None
    spelling = re.sub(r"[ .^]", "", found["unit"])
    unit = _SYMBOLS.get(spelling)
    if unit is None and spelling.lower() not in _ONLY_AS_WRITTEN:
        unit = _SYMBOLS.get(spelling.lower())
    return Quantity(found["number"], unit, bool(found["lead"])) if unit else None


def thing_measured(unit: str) -> str:
    """Such as "weight" or "area"."""
    return _SIZES[unit][0]


def is_convertible(unit: str, other: str) -> bool:
    return unit in _SIZES and other in _SIZES and _SIZES[unit][0] == _SIZES[other][0]


def converted(number: float, unit: str, other: str) -> float:
    return float(f"{Decimal(str(number)) * _SIZES[unit][1] / _SIZES[other][1]:.{_CONVERTED_DIGITS}g}")
