"""The model's people: who may do what. It shares no code with `memory`."""


class No(Exception):
    """The rules do not allow the act."""


def require(condition, why):
    if not condition:
        raise No(why)


class Team:
    def __init__(self, roles, policy):
        self.roles = dict(roles)
        self.policy = policy
        self.owners = {}
        self.revoked = set()
        self.may_end = set()

    def having(self, role):
        return [name for name, held in self.roles.items() if held == role]

    def writes(self, who):
        role = self.roles.get(self.owners.get(who, who))
        return role in ("lead", "member") and who not in self.revoked

    def leads(self, who):
        return self.roles.get(who) == "lead"

    def acts_at_once(self, who):
        return self.policy == "standard" and who not in self.owners

    def ends_at_once(self, who, kind):
        granted = self.policy == "standard" and who in self.may_end and kind == "work"
        return granted or self.acts_at_once(who)

    def decides(self, who, author):
        if self.policy == "independent":
            return self.leads(who) and who not in (author, self.owners.get(author))
        if self.having("lead") == [author]:
            return who in (self.having("member") or [author])
        return self.leads(who) and who != author

    def person(self, who):
        return self.owners.get(who, who)

    def require_leads(self, person, role):
        leads = len(set(self.having("lead")) - {person}) + (role == "lead")
        require(leads >= (2 if self.policy == "independent" else 1), "too few leads")

    def gains(self, person, role):
        ranks = {"member": 1, "lead": 2}
        return ranks.get(role, 0) > ranks.get(self.roles[person], 0)

    def set_role(self, person, role):
        """A role of None removes the person."""
        self.roles[person] = role
        if role is None:
            self.revoked |= {name for name, owner in self.owners.items() if owner == person}

    def add_assistant(self, who, name, owner):
        require(who == owner, "not theirs")
        require(self.roles.get(owner), "not in the project")
        self.owners[name] = owner

    def set_may_end(self, who, assistant, may_end):
        require(self.leads(who), "not a lead")
        require(assistant not in self.revoked, "revoked")
        grants = may_end and assistant not in self.may_end
        require(self.policy == "standard" or not grants, "not under this policy")
        (self.may_end.add if may_end else self.may_end.discard)(assistant)
