"""What the sign-in pages need to know, most of whose views are django-allauth's."""

from django import template

from review.pages.accounts.sso import provider_name
from review.pages.accounts.two_step import projects_requiring_totp

register = template.Library()
register.simple_tag(provider_name)
register.simple_tag(projects_requiring_totp)
