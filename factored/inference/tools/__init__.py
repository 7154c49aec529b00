"""What else can be asked of a database: its models, its completeness, its repairs, and many at once."""
