"""The stages that follow the scores. Each is declared here once, and has its rules in rules/."""

from coupdate.stages import costs, needs
from coupdate.stages.stage import Analysis, Stage

DECISION = Stage(
    "decision",
    [Analysis("search_policies/{system}", needs.the_verdicts_pairs, costs.decision)],
    tables={
        "decision_options": "system option settings frr change change_low change_high recovered",
        "decision_search": "system option settings change contaminated",
        "decision_timeline": "system option period far frr eer",
        "decision_subjects": "system subject static_frr frr change contaminated",
        "decision_groups": "system group accounts logins static_frr frr change",
        "decision_ageing": "system option days_from days_to frr",
    },
    sections={
        "What to run": "coupdate.report.sections.deploying:blocks",
        "Options": "coupdate.report.sections.options:blocks",
    },
    files=["decision.json"],
)

AUDIT = Stage(
    "audit",
    [Analysis("audit_scores/{view}", cost=costs.rates)],
    tables={
        "audit": "view finding subject sample detail",
        "audit_costs": "view finding samples eer eer_without zero_far zero_far_without",
    },
    sections={"Audit": "coupdate.report.sections.audit:blocks"},
)

MATCHERS = Stage(
    "matchers",
    [Analysis("evaluate_matcher/{view}", cost=costs.rates)],
    tables={
        "matchers": (
            "view genuine impostor failed_samples eer zero_far frr_at_far_1e-3 frr_at_far_1e-4"
        ),
        "det": "view far frr",
        "samples": "view sample subject",
    },
    sections={
        "Data": "coupdate.report.sections.data:blocks",
        "Matchers": "coupdate.report.sections.matchers:blocks",
    },
)

THRESHOLDS = Stage(
    "thresholds",
    [Analysis("estimate_thresholds/{view}/{fraction}", needs.subjects)],
    tables={"thresholds": "view fraction repeat subject threshold"},
    sections={"Thresholds": "coupdate.report.sections.thresholds:blocks"},
    is_from_a_paper=True,
)

SIMULATIONS = Stage(
    "simulations",
    [Analysis("simulate_updates/{system}/{fraction}", needs.a_policy, costs.simulation)],
    tables={
        "update_curves": (
            "system policy view fraction submitted gallery_size impostors_in_gallery "
            "frr far roc_error_area"
        ),
        "admissions": "system policy view fraction subject submitted sample",
        "review_list": "system policy view fraction subject rank sample",
        "review_quality": "system policy view fraction listed precision recall",
    },
    sections={"Simulations": "coupdate.report.sections.simulations:blocks"},
    is_from_a_paper=True,
)

MODELS = Stage(
    "models",
    [
        Analysis("compare_models/{system}/{fraction}", needs.the_papers_protocol, costs.models),
        Analysis("explore_graphs/{system}/{top_fraction}", needs.a_policy, costs.graphs),
    ],
    tables={
        "model_error": "system policy view fraction model max_size_error max_frr_error",
        "model_curves": "system policy view fraction model submitted",
        "clusters": "system view subject samples clusters isolated dominant_size",
        "graph_nodes": "system view subject sample cluster degree reach enrolment_rank",
        "first_template": "system policy view subject best_frr mean_frr worst_frr",
        "design": "system policy view target_frr answer attempts gallery_size limit_frr",
        "independence": "system correlation p_value",
    },
    sections={
        "Clusters": "coupdate.report.sections.graphs:blocks",
        "Models": "coupdate.report.sections.models:blocks",
    },
    is_from_a_paper=True,
)

CLASSIFIERS = Stage(
    "classifiers",
    [Analysis("update_classifiers/{system}", needs.several_views, costs.classifiers)],
    tables={
        "classifiers": (
            "system protocol view gar_at_far_1e-4 far frr train_seconds updates "
            "pseudo_label_precision"
        ),
        "classifier_roc": "system protocol view far frr",
        "classifier_effects": "system protocol baseline view measure change",
        "pseudo_labels": "system protocol view label progress given precision",
        "confidence_sweep": "system confidence view",
        "view_correlation": "system genuine impostor",
    },
    sections={"Classifiers": "coupdate.report.sections.classifiers:blocks"},
    is_from_a_paper=True,
)

STAGES = {stage.name: stage for stage in list(vars().values()) if isinstance(stage, Stage)}
"""In the order of their sections in the report."""
