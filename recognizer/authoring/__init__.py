"""What a rule's author works with: a starter, tests of cases, a prompt and a reference."""
