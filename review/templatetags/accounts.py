"""What the sign-in pages need to know, most of whose views are django-allauth's."""

from django import template

from memory.reads.people import projects_requiring_totp
from review.pages.accounts.sso import provider_name

register = template.Library()
register.simple_tag(provider_name)
register.simple_tag(projects_requiring_totp)
