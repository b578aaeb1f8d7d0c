"""What a column's name says that it is: a driver's role, and what the target measures."""

import re
from functools import lru_cache
from typing import Literal

from models.core.table import name_key
from models.data.panel import Panel

Role = Literal["population", "income", "economy", "price level", "fare", "service", "other"]
Measure = Literal["quantity", "quantity per head", "money", "price"]


def _words(whole: str, parts: str) -> re.Pattern[str]:
    """English and French words stand alone. German and Chinese ones may be part of a compound."""
    return re.compile(rf"(?<![a-z])(?:{whole})s?(?![a-z])|{parts}")


_RATIO = _words(
    "rate|ratio|pct|percent|share|growth|change|inflation|density|taux|croissance|densit[ée]",
    "率|比重|密度|增速|%|quote|anteil|wachstum|dichte|prozent",
)
_PER = _words("per|pc|capita|percapita|household|par|je|pro kopf|pro einwohner", "人均|千人|每")
_MONEY = _words(
    "revenue|cost|subsidy|spending|expense|expenditure|receipt|farebox|recette|co[uû]t|d[ée]pense",
    "收入|成本|补贴|支出|einnahmen|erlös|kosten|ausgaben",
)
_FARE = _words("fare|toll|tariff?|ticket price|p[ée]age|prix du (?:ticket|billet)|maut", "票价|fahrpreis|ticketpreis")
_REAL = _words("real|constant|deflated|r[ée]el|reale[rs]?", "实际|不变价|preisbereinigt")
_PRICE = _words("price|prix", "价格|preis")
_ROLES: dict[Role, re.Pattern[str]] = {
    "price level": _words(
        "cpi|cpih|rpi|hicp|deflator|price level|consumer price|price index|ipch?|indice des prix|h?vpi",
        "物价|消费价格|verbraucherpreis",
    ),
    "service": _words(
        "service|vrm|vrh|(?:vehicle|revenue|bus|train|seat) (?:km|mile|hour)",
        "运营里程|(?:wagen|zug|platz)k(?:m|ilometer)",
    ),
    "income": _words("income|wage|earning|gdppc|revenu|salaire", "可支配收入|工资|einkommen"),
    "economy": _words("gdp|gni|gnp|grp|pib|bip", "生产总值|国民总收入|bruttoinlandsprodukt"),
    "fare": _FARE,
    "population": _words("population|pop|resident|inhabitant|people|habitant", "人口|einwohner|bev(?:ö|oe)lkerung"),
}


def _spaced(name: str) -> str:
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name))


@lru_cache(1000)
def role_of(driver: str) -> Role:
    name = _spaced(driver)
    role = next((role for role, words in _ROLES.items() if words.search(name)), None)
    if role is None or _RATIO.search(name) or (role != "income" and _MONEY.search(name) and "revenue " not in name):
        return "other"
    if _PER.search(name):
        return "income" if role in ("income", "economy") else "fare" if role == "fare" else "other"
    return role


def measure_of(panel: Panel) -> Measure:
    name = _spaced(panel.target_name)
    is_relative = _PER.search(name) or _RATIO.search(name)
    if _MONEY.search(name):
        return "price" if is_relative else "money"
    if _FARE.search(name) or _PRICE.search(name):
        return "price"
    return "quantity per head" if is_relative else "quantity"


def is_real(name: str) -> bool:
    """Whether inflation has been taken out of it."""
    return bool(_REAL.search(_spaced(name)))
