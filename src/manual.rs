//! Compiles and runs the snippets of the manual.

#[doc = include_str!("../README.md")]
struct Readme;
#[doc = include_str!("../docs/guide/ab-testing.md")]
struct GuideAbTesting;
#[doc = include_str!("../docs/guide/game-search.md")]
struct GuideGameSearch;
#[doc = include_str!("../docs/guide/planning.md")]
struct GuidePlanning;
#[doc = include_str!("../docs/guide/prompts.md")]
struct GuidePrompts;
#[doc = include_str!("../docs/guide/research.md")]
struct GuideResearch;
#[doc = include_str!("../docs/guide/timing.md")]
struct GuideTiming;
#[doc = include_str!("../docs/guide/tutorial.md")]
struct GuideTutorial;
#[doc = include_str!("../docs/reference/choosing.md")]
struct ReferenceChoosing;
#[doc = include_str!("../docs/reference/confidence-sequences.md")]
struct ReferenceConfidenceSequences;
#[doc = include_str!("../docs/reference/elimination.md")]
struct ReferenceElimination;
#[doc = include_str!("../docs/reference/outcomes.md")]
struct ReferenceOutcomes;
#[doc = include_str!("../docs/reference/quantiles.md")]
struct ReferenceQuantiles;
#[doc = include_str!("../docs/reference/questions.md")]
struct ReferenceQuestions;
#[doc = include_str!("../docs/reference/saving.md")]
struct ReferenceSaving;
#[doc = include_str!("../docs/reference/shared-examples.md")]
struct ReferenceSharedExamples;
#[doc = include_str!("../docs/reference/simulation.md")]
struct ReferenceSimulation;
#[doc = include_str!("../docs/reference/strategies.md")]
struct ReferenceStrategies;
#[doc = include_str!("../docs/reference/studies.md")]
struct ReferenceStudies;
#[doc = include_str!("../docs/reference/theory.md")]
struct ReferenceTheory;
#[doc = include_str!("../docs/reference/totals.md")]
struct ReferenceTotals;
#[doc = include_str!("../docs/reference/with-budget.md")]
struct ReferenceWithBudget;
#[doc = include_str!("../docs/reference/with-confidence.md")]
struct ReferenceWithConfidence;
