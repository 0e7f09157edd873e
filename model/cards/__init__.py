"""The 52-card deck: parsing, hand values, strength and potential."""
