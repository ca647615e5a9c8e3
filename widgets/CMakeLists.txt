# The window's views.
