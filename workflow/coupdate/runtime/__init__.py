"""Running a policy in a service of your own."""
