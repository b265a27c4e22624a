"""From cells to forms: settle the notation, and give every mark a meaning."""
