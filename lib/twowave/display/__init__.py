"""Sentences, tables and figures, for notebooks and for the pages made from them."""
