"""The methods that test a hypothesis."""
