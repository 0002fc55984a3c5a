"""How far do the judges agree?"""
