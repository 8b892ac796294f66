"""How to read each picture."""

GUIDES = {
    "Seasonal plot": (
        "Each line is one cycle, for up to the last 30. Older cycles are paler, and the latest is red.",
        "Lines of one shape mean a steady season. Lines stacked in order of age mean a trend.",
        "A line that breaks the shape points to an unusual event.",
    ),
    "Subseries": (
        "Each small line follows one part of the cycle, such as every January, from the oldest cycle to the newest.",
        "The blue bars are the means. Their heights trace the season.",
        "If the small lines slope differently, the season is changing.",
    ),
    "Boxes": (
        "Each box holds the middle half of the values, and the line inside it is the median.",
        "The whiskers reach from the 5th to the 95th percentile.",
        "Boxes at different heights show a season. A trend makes every box taller.",
    ),
    "Calendar": (
        "Each cell is the mean of one day, month or quarter. Yellow is high and purple is low.",
        "Stripes show a season, and a lone odd cell is often a holiday or an error.",
        "It covers up to the last three years of days, or forty years of months. Gaps are blank.",
    ),
    "Hour by weekday": (
        "Each cell is the mean of one hour on one weekday. Yellow is high and purple is low.",
        "Vertical stripes are the daily pattern.",
        "Rows that differ, such as the weekend's, are the weekly pattern.",
    ),
    "Year over year": (
        "Each bar compares the mean of a month, quarter or year with the same one a year before.",
        "That cancels the yearly season, and leaves the growth.",
        "Periods with over a quarter of their values missing are left out.",
    ),
    "Distribution": (
        "Each bar counts the values in one range. Filled gaps are not counted.",
        "A long upper tail often goes with swings that grow with the level.",
        "Two humps suggest two regimes, such as weekdays and weekends.",
    ),
    "Lag plots": (
        "Each dot is one value, against the value some steps before it.",
        "A narrow, rising cloud means that the earlier value is a good guide. A round one means that it is none.",
        "A bend in the blue curve is a link that correlation understates.",
    ),
    "Rolling mean and spread": (
        "The blue line is the mean of a window centred on each time, and the band is one standard deviation.",
        "In a stationary series both the mean and the spread stay level.",
        "A spread that rises with the mean calls for a log scale.",
    ),
    "Periodogram": (
        "It splits the movement around a straight trend into waves of every length.",
        "A sharp peak is a cycle of that period. Smaller peaks at a half or a third of it only shape that cycle.",
        "A rise towards the right is slow drift, not a season.",
    ),
}
