"""The rules for text, in the order in which they apply. docs/ensemble.md says what each is for.

The probabilities that they change are the base model's. A trained combiner starts from the result, so a
user's labels can overrule them.
"""

from ensemble.members.hits import RareMatch
from ensemble.rules import items, lists, misreadings, normality, numbers
from ensemble.rules.floors import rare_match_floor, whole_name_floor
from ensemble.rules.languages import keep_exact_names
from ensemble.rules.rule import MatchRule, Rule

TEXT_RULES = (
    MatchRule("everyday word", misreadings.everyday_word_as_acronym),
    MatchRule("id prefix", misreadings.id_prefix_as_acronym),
    MatchRule("unclear typo", misreadings.unclear_typo),
    MatchRule("lost non", misreadings.lost_non),
    MatchRule("unit or value", numbers.takes_unit_or_value),
    MatchRule("item number", numbers.takes_item_number),
    MatchRule("called normal", normality.called_normal, negates=True),
    Rule("tool's misreading", misreadings.reject_tools_misreadings, for_tools=True),
    Rule("unsaid denial", items.reject_unsaid_denials),
    Rule("spans list items", lists.reject_names_that_span_items),
    Rule("name in a list", lists.listed_name_floor(0.7)),
    Rule("whole name", whole_name_floor(0.7)),
    Rule("nested name", rare_match_floor(RareMatch.NESTED_NAME, 0.5)),
    Rule("listed abbreviation", rare_match_floor(RareMatch.LISTED_ABBREVIATION, 0.8)),
    Rule("typo", rare_match_floor(RareMatch.TYPO, 0.75)),
    Rule("typed id", rare_match_floor(RareMatch.TYPED_ID, 0.99)),
    Rule("measurement", rare_match_floor(RareMatch.MEASUREMENT, per_score=0.85)),
    Rule("completed name", rare_match_floor(RareMatch.COMPLETED_NAME, per_score=0.9)),
    Rule("anomaly", rare_match_floor(RareMatch.ANOMALY, 0.4, per_score=0.3)),
    Rule("finding under a heading", rare_match_floor(RareMatch.UNDER_HEADING, per_score=0.9)),
    Rule("implied age", rare_match_floor(RareMatch.IMPLIED_AGE, 0.9)),
    Rule("split odds", items.settle_split_odds),
    Rule("test for a measurement", items.prefer_tests),
    Rule("another language", keep_exact_names),
)
