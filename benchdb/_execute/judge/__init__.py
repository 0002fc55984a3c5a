"""A model awards the judged rows of recorded runs, and reviews how they went."""
