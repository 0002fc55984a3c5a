"""Which cards tell systems apart, and which need care?"""
