"""Sound changes that derive a site's forms from base forms: the talk's "sure rules"."""
