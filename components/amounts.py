"""Numbers in a sortable table."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st


def amounts(title: str, values: pd.Series, **options: Any) -> Any:
    """A sortable column of numbers, with separators and as many decimals as a typical one needs."""
    usual = values.abs().where(values != 0).median()
    decimals = int(np.clip(2 - np.floor(np.log10(usual)), 0, 12)) if usual > 0 else 0
    return st.column_config.NumberColumn(title, format=f"%,.{0 if values.dtype.kind == 'i' else decimals}f", **options)
