"""Policy files in, a Policy out; saves that keep a person's comments."""
