"""The shot log in the formats of edit suites, spreadsheets and browsers."""
