"""Looks in the data for the causes of a symptom in the model. It only reads."""
