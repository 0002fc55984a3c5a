"""Which system is best, and how sure is that?"""
