"""The example tables that ship with swarmcast, each with its source, its units and a job that suits it."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    source: str
    units: dict[str, str]
    synthetic: bool
    spec: dict[str, Any]
    """A training spec for the table."""
    predict_rows: list[dict[str, Any]]
    """Rows to predict. Their drivers are assumptions for illustration, not data."""

    def read_bytes(self) -> bytes:
        return files(__name__).joinpath(f"{self.name}.csv").read_bytes()


_CHINA_CARS = Example(
    name="china-cars",
    title="Car ownership in China, 2005-2021",
    source=(
        "National Bureau of Statistics of China, as printed in Table 1 of 'Prediction Model of Car Ownership Based "
        "on Back Propagation Neural Network Optimized by Particle Swarm Optimization'. Its 'billion' is corrected "
        "to 100 million, and its 'million' passengers to 10,000. Road passengers halve in 2013 and 2020, as printed."
    ),
    units={
        "year": "calendar year",
        "gni": "gross national income, 100 million yuan",
        "gdp_per_capita": "yuan",
        "population": "10,000 people",
        "trade": "imports and exports, 100 million yuan",
        "retail_sales": "consumer goods, 100 million yuan",
        "urban_income": "disposable income per urban resident, yuan",
        "road_passengers": "10,000 passengers",
        "road_freight": "10,000 tonnes",
        "road_length": "10,000 km",
        "cars": "100 million vehicles",
    },
    synthetic=False,
    spec={"target": "cars", "time": "year", "method": "pso-bp", "holdout": 5, "seed": 1},
    predict_rows=[
        {
            "year": 2022, "gni": 1_200_000, "gdp_per_capita": 85_500, "population": 141_200, "trade": 415_000,
            "retail_sales": 460_000, "urban_income": 49_500, "road_passengers": 480_000, "road_freight": 4_000_000,
            "road_length": 536,
        },
        {
            "year": 2025, "gni": 1_400_000, "gdp_per_capita": 100_000, "population": 140_800, "trade": 470_000,
            "retail_sales": 530_000, "urban_income": 57_000, "road_passengers": 450_000, "road_freight": 4_300_000,
            "road_length": 560,
        },
    ],
)  # fmt: skip

_NYC_FARES = Example(
    name="nyc-fares",
    title="New York's subway fare rounds, 1966-2009",
    source=(
        "The fares come from secondary accounts and were not checked against the operator's records. The drivers are "
        "yearly means of the quarterly US figures in statsmodels' public-domain macrodata, compiled by Skipper "
        "Seabold from FRED (Federal Reserve Bank of St. Louis). 2009 is the mean of its first three quarters."
    ),
    units={
        "year": "year of the fare change",
        "cpi": "US consumer prices, 1982-84 = 100",
        "real_gdp": "US GDP, billions of chained 2005 dollars",
        "population": "US population, millions",
        "treasury_bill_rate": "three-month rate, percent",
        "fare": "base fare, dollars",
    },
    synthetic=False,
    spec={"target": "fare", "time": "year", "method": "miv-ssa-bp", "holdout": 3, "seed": 1},
    predict_rows=[
        {"year": 2013, "cpi": 233, "real_gdp": 14_000, "population": 317, "treasury_bill_rate": 0.2},
        {"year": 2015, "cpi": 238, "real_gdp": 14_700, "population": 322, "treasury_bill_rate": 0.2},
    ],
)

_SYNTHETIC_FARES = Example(
    name="synthetic-fares",
    title="Synthetic fare rounds of three invented subway lines",
    source=(
        "Synthetic: made by examples/synthetic_fares.py from a known rule, in the shape of the fare paper's "
        "unpublished table. The fare's elasticity is 0.8 to cpi, 0.3 to return_on_investment, 0.2 to gdp, -0.25 to "
        "subsidy and 0 to the rest. It supports no claim about accuracy."
    ),
    units={
        "line": "an invented line",
        "year": "year of the fare round",
        "residents": "10,000 people",
        "gdp": "100 million currency units",
        "competing_vehicles": "buses and taxis",
        "subsidy": "million currency units",
        "loan_rate": "percent",
        "cpi": "price index",
        "return_on_investment": "percent",
        "satisfaction": "score out of 100",
        "fare": "currency units",
    },
    synthetic=True,
    spec={"target": "fare", "time": "year", "group": "line", "method": "miv-ssa-bp", "holdout": 2, "seed": 1},
    predict_rows=[
        {
            "line": "Synthetic A", "year": 2026, "residents": 1120, "gdp": 15_300, "competing_vehicles": 15_600,
            "subsidy": subsidy, "loan_rate": 6.6, "cpi": 150, "return_on_investment": 8.7, "satisfaction": 77,
        }
        for subsidy in (550, 700)
    ],
)  # fmt: skip

_US_TRANSIT = Example(
    name="us-transit",
    title="Monthly transit ridership in the United States by mode, 2015-2022",
    source=(
        "US Bureau of Transportation Statistics, Monthly Transportation Statistics: ridership from the Federal Transit "
        "Administration, and prices from the Energy Information Administration. A work of the US government, in the "
        "public domain. Taken from a second-hand copy of early 2023, and rounded to thousands of trips."
    ),
    units={
        "mode": "fixed-route bus, urban rail, or all other modes",
        "month": "calendar month",
        "gas_price": "regular gasoline, dollars a gallon",
        "riders": "1,000 unlinked trips",
    },
    synthetic=False,
    spec={"target": "riders", "time": "month", "group": "mode", "holidays": "US", "seed": 1},
    predict_rows=[{"mode": "Bus", "month": month, "gas_price": 3.5} for month in ("2023-01", "2023-10")],
)

_SYNTHETIC_REGIONS = Example(
    name="synthetic-regions",
    title="Synthetic car ownership in three invented regions, 2000-2024",
    source=(
        "Synthetic: made by examples/synthetic_panels.py from a known rule. The cars' elasticity is 1 to population "
        "and 0.5 to income. It supports no claim about accuracy."
    ),
    units={
        "region": "an invented region",
        "year": "calendar year",
        "population": "1,000 people",
        "income": "1,000 currency units a head",
        "cars": "1,000 cars",
    },
    synthetic=True,
    spec={"target": "cars", "time": "year", "group": "region", "per": "population", "seed": 1},
    predict_rows=[{"region": "Coast", "year": 2030, "population": 6950, "income": income} for income in (45, 50)],
)

_SYNTHETIC_RIDERS = Example(
    name="synthetic-riders",
    title="Synthetic monthly riders and fares of an invented city, 2015-2024",
    source=(
        "Synthetic: made by examples/synthetic_panels.py from a known rule. The riders' elasticity to the fare is "
        "-0.4 on the bus and -0.3 on the metro. It supports no claim about accuracy."
    ),
    units={"mode": "an invented mode", "month": "calendar month", "fare": "currency units", "riders": "1,000 trips"},
    synthetic=True,
    spec={"target": "riders", "time": "month", "group": "mode", "seed": 1},
    predict_rows=[{"mode": "Bus", "month": "2025-06", "fare": fare} for fare in (2.25, 2.5)],
)

EXAMPLES = {
    example.name: example
    for example in (_CHINA_CARS, _NYC_FARES, _SYNTHETIC_FARES, _SYNTHETIC_REGIONS, _SYNTHETIC_RIDERS, _US_TRANSIT)
}
