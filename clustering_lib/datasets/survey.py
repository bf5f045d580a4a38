"""A health survey with numeric, nominal, ordinal and binary columns."""

import pandas as pd

from clustering_lib.datasets.files import read_table

EDUCATION = ("tới lớp 8", "dở trung học", "trung học", "dở đại học", "đại học")


def load_survey() -> pd.DataFrame:
    """The answers that 1,628 smokers in the United States gave to a health survey begun in 1971.

    From the NHANES I Epidemiologic Follow-up Study of the National Center for Health Statistics,
    as prepared by Hernán and Robins. This copy comes from the ``causaldata`` package (MIT).

    Returns
    -------
    DataFrame
        Names and values are in Vietnamese. Three numbers (age, weight in kg, cigarettes a day),
        three nominal columns (sex, marital status, usual alcoholic drink), education as an
        ordered category, and ten Boolean columns: five diagnoses and five kinds of medicine.
    """
    table = read_table("survey.csv", dtype={"học vấn": pd.CategoricalDtype(EDUCATION, True)})
    return table.astype(dict.fromkeys(table.columns[-10:], bool))
