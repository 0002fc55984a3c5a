"""Why did runs fail?"""
