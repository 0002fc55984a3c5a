# Datasette metadata for a benchdb database. The plugin applies the `results` section to any
# benchdb file, whatever its name, so `-m metadata.yml` is never needed.
title: benchdb
description: Benchmark results, read from result files in git.

databases:
  results:
    description: >-
      A score is the main metric from 0 to 100. Nothing is pooled across card versions, variants or
      systems, and unknown values are null. Start with the overall and metric_summary views, or
      with a query below; a query's empty parameter takes its default.

    tables:
      # The views come first, because the tables reuse their column notes.
      overall:
        description: >-
          Which system is best on the main metric? One row is a system on a suite and variant, over
          its counted runs. Every ranked mean covers the same cards. It is a score where the main
          metric has a scale and a direction, and else in that metric's own unit.
        facets: [suite, variant, harness]
        columns: &standing
          <<: &entry
            setup: &setup What else tells two systems apart, such as a prompt; may be empty
            system: &system The name that people read for a model, harness and setup
            suite: &suite A set of cards that are ranked together
            variant: &variant A setting under which scores are kept apart, such as a target language; empty by default
            model: &model The model's name, after the aliases in benchdb.yml
            harness: &harness The agent or program that drove the model
          rank: &rank 1 is best, and equal means share a rank; null where unranked gives a reason
          mean: The mean over the cards that rank the suite, estimates included; own_mean if unranked
          ci_low: &ci_low The lower bound of the mean's 95% interval
          ci_high: &ci_high The upper bound of the mean's 95% interval
          vs_leader: &vs_leader "On these cards: leader, close (shown to be within the metric's tolerance), behind or unknown"
          rank_best: The best rank that the evidence allows
          rank_worst: The worst rank that the evidence allows
          unranked: &unranked Why this row has no rank
          since: &since The day of the last lasting change; earlier runs do not count towards the rank
          cards: How many cards the system really ran
          cards_estimated: &cards_estimated How many it did not run; those scores are estimated from the rest
          runs: &runs How many scored runs there are
          errors: &errors Runs for which the infrastructure gave no valid score; they are in no mean
          missing: &missing "Runs with no value, which are in no mean: errors, pending runs and blanks"
          pending: &pending Runs that are not scored yet
          last_date: The last day on which the system ran
          lead_doubts: The part of lead_reason that could overturn the lead, such as runs with no score
          own_mean: The mean over the cards that it really ran
          mean_with_errors: &mean_with_errors The mean if each error counts as the worst value; null without a scale
          vs_leader_in_general: As vs_leader, but for other tasks like these cards
          gap: The mean minus the leader's
          gap_low: The lower bound of the gap's 95% interval, for tasks like these cards
          gap_high: The upper bound of the gap's 95% interval
          lead: "For the leader: clear, qualified, close or unknown"
          lead_reason: Why the lead is not clear
          cost_usd: &total_cost The total of the known costs, in US dollars
          runs_with_cost: &runs_with_cost How many runs have a cost
          cost_per_run_usd: &cost_per_run The mean cost of a run, each card weighted equally; null unless every card has a cost
          is_cost_estimated: &is_cost_estimated 1 if a cost comes from the prices in benchdb.yml
          judges: &judges How many different judges scored these runs; above 1, the row mixes them
          stacks: &stacks How many different stacks these runs used; above 1, the row mixes them
          broken_cards: How many of the cards fail with their own reference solution

      tag_scores:
        description: Where is a system strong or weak? One row is a row of overall, on the runs of one tag alone.
        facets: [suite, variant, tag]
        columns:
          <<: *standing
          tag: &tag A label by which cards or runs are sliced

      metric_summary:
        description: How does each system do on each metric? One row is a row of overall for one metric, in its own unit.
        facets: [suite, variant, metric]
        columns:
          <<:
            - *standing
            - &about_metric
              metric: &metric One thing that is measured, such as faithfulness or cost_usd
              better: higher or lower; null where that is not known, and then nobody is ranked
              unit: &unit The metric's unit, where it has one
              is_main: 1 for the metric that overall and leaderboard describe
              is_quality: &is_quality 0 for cost, time and tokens
          runs: &measured How many runs have a value

      metric_series:
        description: How did each metric move? One row is a system on one metric in one batch, in the metric's own unit.
        facets: [suite, metric, system]
        columns:
          <<: *entry
          metric: *metric
          batch: &batch Runs made together, such as a release or a job; by default, the day
          started_at: When the system's first run in the batch began, which orders batches
          date: The day of that run
          cards: &cards How many cards the mean covers
          runs: *measured
          missing: *missing
          errors: *errors
          mean: &mean_of_cards The mean of the cards' means; a declared group of cards weighs as one
          ci_low: *ci_low
          ci_high: *ci_high
          card_set: &card_set Equal for rows that cover the same card versions

      leaderboard:
        description: >-
          Which system is best on a card? One row is a system on one card version and
          variant. The rank and the current_ columns use the runs since the last lasting change,
          without an incident's. The other columns use all runs.
        facets: [suite, variant, model]
        columns:
          <<: &cell
            <<: *entry
            card: &card One task; its name is unique within its suite
            card_version: &card_version The label of the card's frozen prompt and rubric
            card_hash: &card_hash The hash of that prompt and rubric; null where runs gave only a label
          rank: *rank
          unranked: *unranked
          since: *since
          current_runs: The scored runs that count towards the rank
          current_errors: The errors beside those runs
          current_missing: All runs with no value beside those runs
          missing: *missing
          pending: *pending
          is_cost_estimated: *is_cost_estimated
          current_mean: The mean score of those runs, which decides the rank
          current_ci_low: The lower bound of current_mean's 95% interval
          current_ci_high: The upper bound of current_mean's 95% interval
          runs: *runs
          errors: *errors
          passes: Runs that scored 100; null without a score
          mean: &card_mean The mean score of the scored runs
          ci_low: *ci_low
          ci_high: *ci_high
          mean_with_errors: *mean_with_errors
          median: The middle score
          best: The best value
          worst: The worst value
          latest: The score of the last scored run
          latest_date: The day of that run
          judges: *judges
          stacks: *stacks
          cost_usd: *total_cost
          runs_with_cost: *runs_with_cost
          card_version_id: &card_version_id The card version's id in card_versions
          is_current: &is_current 1 for the card's current version
          oracle: &oracle "What runs of the reference solution say of the card: sound, broken or unverified"

      run_details:
        description: What happened in each run? One row is a run, with its suite and card.
        facets: [suite, model, status]
        columns: &run_details
          <<:
            - *cell
            - &run_summary
              run: &run The run's id, which survives rebuilds and moves
              batch: *batch
              date: &date The recorded day; the UTC day where a zone was recorded
              status: scored, pending (not scored yet) or error (no valid score)
              outcome: Why the run failed, erred or is pending, or a weighted rubric's verdict
              cause: Why it failed or erred, worded so that like failures share one; else null
              is_oracle: &is_oracle 1 for the reference solution, which tests a card and is no competitor
              path: Where the run lies within its source
            - &run_measures
              judge: &judge Who or what awarded the judged points
              score: The main metric from 0 to 100; null without a value, a scale or a direction
              main_value: The score, or else the main metric in its own unit
              samples: Where the score is itself a mean, over how many samples
              standard_error: The stated standard error of such a score, in score points
              moment: "Orders runs in time: started_at, else the date with the repeat number"
              stack_hash: Equal for runs whose stack versions are equal
              card_version_id: *card_version_id
              points: The points awarded
              max_points: &max_points The most points that could be awarded
              cost_usd: What the run cost, in US dollars
              duration_s: How long the run took, in seconds
              tokens_in: Input tokens, cached ones included
              is_cost_estimated: *is_cost_estimated
              excluded: The note of the annotation that excludes this run from every figure; else null
              tokens_cached: The input tokens that were read from a cache
              tokens_out: Tokens that the model wrote
              turns: How many times the model answered
              tool_calls: Tool calls in the transcript
              tool_errors: How many of those calls failed; null where the transcript does not mark failures
              started_at: When the run began; UTC, with a Z, where a zone was recorded
              is_committed: 1 if git holds the run as it was read; null outside a checkout
              hardware: The machine that the run recorded
              format: The kind of files that the run was read from
          is_current: *is_current

      eligible_runs:
        description: Which runs may enter a figure at all? One row is a run that is not excluded, and no oracle's.
        columns: *run_details

      counted_runs:
        description: >-
          Which runs stand behind overall? One row is an eligible run, unless it is from before a
          lasting change, from an incident, or on a card version that does not rank.
        columns: *run_details

      measurements:
        description: What was measured? One row is one metric on one run, with cost, time and tokens among them.
        columns:
          run: *run
          metric: *metric
          value: In the metric's own unit; 1 or 0 for a verdict; null where the run left it blank

      run_texts:
        description: What was asked and answered? One row is a run that has any text.
        size: 20
        columns:
          run: *run
          prompt: What the system was asked
          answer: What it answered, or else the last answer of its transcript
          expected: The answer that was expected
          contexts: The passages that it retrieved, as a JSON list
          reason: The judge's reason, or the failed assertion's

      run_tags:
        description: One row is one tag that a run has of its own, beside those of its card.
        columns:
          run: *run
          tag: *tag

      failure_causes:
        description: Why did runs fail? One row is a cause in a suite, over all days and card versions.
        facets: [suite]
        columns:
          suite: *suite
          cause: What the failures share, with what is particular to each run masked
          runs: How many runs failed or erred of it
          cards: On how many cards
          systems: Of how many systems
          first_batch: The batch in which it first came
          last_batch: The batch in which it last came
          example_run: The latest of those runs

      model_days:
        description: How did a system do on a card over time? One row is a leaderboard row on one day.
        columns:
          <<:
            - *cell
            - &card_estimate
              runs: *runs
              mean: *card_mean
              ci_low: *ci_low
              ci_high: *ci_high
          date: *date
          errors: *errors
          judges: *judges
          stacks: *stacks
          card_version_id: *card_version_id
          is_current: *is_current

      suite_days:
        description: >-
          How did a system do on a suite over time? One row is a system on one day, over
          the current card versions that it ran that day.
        facets: [suite, variant, model]
        columns:
          <<:
            - *entry
            - &suite_estimate
              cards: *cards
              runs: *runs
              mean: *mean_of_cards
              ci_low: *ci_low
              ci_high: *ci_high
          date: *date
          errors: *errors
          judges: *judges
          stacks: *stacks
          missing: *missing
          card_set: *card_set

      batch_summary:
        description: >-
          How did each batch go, and what did its own tool say? One row is a system in a batch.
        facets: [suite, variant, model]
        columns:
          <<: [*entry, *suite_estimate]
          batch: *batch
          started_at: When the batch began, which orders batches
          date: The batch's first day
          errors: *errors
          pending: *pending
          missing: *missing
          run_mean: The mean over runs, each run weighted equally
          mean_with_errors: The mean over runs if each error counts as 0
          reported: The headline figure of the tool that made the batch, from 0 to 100
          reported_value: That figure as the tool wrote it
          reported_name: What the tool calls that figure
          cost_usd: *total_cost
          runs_with_cost: *runs_with_cost
          judges: *judges
          stacks: *stacks
          is_cost_estimated: *is_cost_estimated
          card_set: *card_set
          other_version_runs: Runs left out because the batch also holds a newer version of their card
          is_oracle: *is_oracle

      changes:
        description: When did a metric or the errors shift, and what else changed then? One row is a detected shift.
        facets: [suite, variant, model]
        columns:
          <<: *cell
          card: The card that shifted; null for a whole suite
          model: The model that shifted; null for all systems
          date: The first day after the shift
          batch: The first batch after the shift
          before: The mean before the shift; a score for the main metric, where it has one
          after: The mean after it
          runs_before: Scored runs behind the earlier mean
          runs_after: Scored runs behind the later mean
          p: How often chance alone would give so large a shift
          suspects: What else changed at that point, such as a stack version; not a proven cause
          measure: score (the main metric), metric (another) or errors; for errors, before and after are percentages of runs
          recovered: For an incident, the day on which it was over
          recovered_batch: The first batch after the incident
          is_standing: 1 for a change for the worse that still holds
          review: acknowledged or dismissed, by an annotation
          note: That annotation's note
          event: Equal for the rows that tell of one happening
          moment: When the first run after the shift started
          until: When the first run after the incident started
          metric: The metric that shifted; null for errors
          tag: Set where only this tag's runs moved; its row without a card sums them up
          value_before: The earlier mean, in the metric's own unit
          value_after: The later mean, in that unit
          is_worse: 1 for a change for the worse; null where the metric's direction is unknown
          unit: *unit
          maximum: &maximum The greatest value that the metric can take; null where its scale is unknown
          is_verdict: &is_verdict 1 where the metric's values are pass and fail
          is_quality: *is_quality
          explanation: The causes that moved and the cards that turned from pass to fail, as JSON

      card_health:
        description: Which cards are worth their runs, and which wait for some? One row is a card in a variant.
        facets: [suite, health, standing]
        columns:
          suite: *suite
          variant: *variant
          card: *card
          health: ok, saturated (all pass), unsolved (none do), flaky, inverted (weaker systems do better), noisy (unrelated to the other cards) or unknown
          mean: The mean over systems, each weighted equally
          ci_low: *ci_low
          ci_high: *ci_high
          models: How many systems have a scored run that counts
          runs: *runs
          discrimination: From -1 to 1, how far the systems that do well here do well on the other cards
          flakiness: From 0 to 1; for passes and failures, the chance that two repeats disagree
          standing: ranked, needs rerun (an older version ranks) or waiting (for a second system)
          card_version: The version that ranks, else the newest with a score, else the current one
          card_hash: *card_hash
          oracle: *oracle
          card_version_id: *card_version_id

      judge_agreement:
        description: >-
          Can a judge be trusted? One row is two judges on a suite, or on one criterion of a card
          version, over the runs that both have finished.
        facets: [suite, judge_a, judge_b]
        columns:
          suite: *suite
          card: The card; null for the whole suite
          card_version: *card_version
          card_hash: *card_hash
          criterion: The rubric row; null for the whole suite
          judge_a: &judge_a The first of the two judges by name
          judge_b: &judge_b The second
          runs: &judged_runs How many runs both judged
          agreement: The share of judged rows with the same award, from 0 to 1
          agreement_low: The lower bound of the agreement's 95% interval
          agreement_high: The upper bound of the agreement's 95% interval
          kappa: Cohen's kappa, where 1 is full agreement and 0 is chance; null if every award was the same
          kappa_low: The lower bound of kappa's 95% interval
          kappa_high: The upper bound of kappa's 95% interval
          bias: judge_b minus judge_a, in points of a run's score
          bias_low: The lower bound of the bias's 95% interval
          bias_high: The upper bound of the bias's 95% interval
          a_higher: How many runs judge_a scored higher, which a bias of 0 would hide
          b_higher: How many judge_b scored higher

      judge_ranks:
        description: >-
          Would the ranking change under another judge? One row is a system, ranked by
          each of two judges on the runs that both have finished.
        facets: [suite, judge_a, judge_b]
        columns:
          <<: *entry
          judge_a: *judge_a
          judge_b: *judge_b
          runs: *judged_runs
          rank_a: The rank by judge_a's scores; null where both judged too few of its cards
          rank_b: The rank by judge_b's scores
          mean_a: The mean that rank_a orders by
          ci_low_a: The lower bound of mean_a's 95% interval
          ci_high_a: The upper bound of mean_a's 95% interval
          mean_b: The mean that rank_b orders by
          ci_low_b: The lower bound of mean_b's 95% interval
          ci_high_b: The upper bound of mean_b's 95% interval
          cards_estimated: How many cards are estimated in both means, since no run of them has both judges

      problems:
        description: What is wrong with the input? One row is one problem.
        facets: [severity, source]
        columns:
          source: &source A folder or file that was ingested, relative to the database
          path: The file or folder, within its source
          line: The line in that file, where known
          severity: error if something was left out, else warning
          message: The cause and the remedy

      pass_at_k:
        description: >-
          How likely is one pass in k tries (pass@k), and k passes in k (pass^k)? One row is a system
          at one k, averaged over its current card versions since the last detected
          change. A pass is a score of 100.
        facets: [suite, variant, k]
        columns:
          <<: *entry
          k: The number of tries
          since: *since
          judges: *judges
          stacks: *stacks
          cards: *cards
          runs: *runs
          fewest_runs: The fewest runs of any card; for a larger k the chances are null
          pass_at_k: The chance, in percent, that at least one of k tries passes
          pass_all_k: The chance, in percent, that all k tries pass

      criterion_failures:
        description: Where are points lost? One row is one criterion of a leaderboard row.
        facets: [suite, card, kind]
        columns:
          <<:
            - *cell
            - &criterion
              criterion: The name of a rubric row, such as M1
              kind: machine (checked by a program), judged, gate or metric
              description: What the rubric row asks for
              max_points: *max_points
          runs: Scored runs that have an award for this criterion
          failures: How many of them got less than the maximum
          failure_rate: Failures, in percent of the runs
          zeros: How many got nothing
          points_lost: The points that they lost in all

      machine_vs_judged:
        description: >-
          Do the machine checks and the judge agree? One row is a leaderboard row with rubric points.
        facets: [suite, card, model]
        columns:
          <<: *cell
          runs: *runs
          machine_points: The mean award for the machine-checked criteria
          machine_max: The most that those criteria can give
          judged_points: The mean award for the judged criteria
          judged_max: The most that the judge can give
          machine_mean: The machine-checked award, in percent of its maximum
          machine_ci_low: The lower bound of machine_mean's 95% interval
          machine_ci_high: The upper bound of machine_mean's 95% interval
          judged_mean: The judged award, in percent of its maximum
          judged_ci_low: The lower bound of judged_mean's 95% interval
          judged_ci_high: The upper bound of judged_mean's 95% interval
          judges: *judges

      score_by_judge:
        description: Does the score depend on who judged? One row is a leaderboard row under one judge.
        columns:
          <<: [*cell, *card_estimate]
          judge: *judge
          stacks: *stacks

      score_by_stack:
        description: >-
          Does the score depend on a library's version? One row is a system under one
          version of one stack entry, over the current card versions that it ran with it.
        facets: [suite, name, model]
        columns:
          <<:
            - *entry
            - *suite_estimate
            - &stack_entry
              name: What has the version, such as a library, the harness or the commit
              version: The version, as it was recorded
          first_date: The first day with this version
          last_date: The last day with this version
          judges: *judges

      cost_frontier:
        description: What does a better score cost? One row is a row of overall, cheapest first.
        facets: [suite, variant, on_frontier]
        columns:
          <<: [*entry, *suite_estimate]
          rank: The rank in overall
          cost_per_run_usd: *cost_per_run
          runs_with_cost: *runs_with_cost
          judges: *judges
          stacks: *stacks
          mean: The mean in overall
          vs_leader: *vs_leader
          cards_estimated: *cards_estimated
          is_cost_estimated: *is_cost_estimated
          on_frontier: 1 if no ranked system is as cheap and as good, and better in one; null without a rank or a cost

      model_harnesses:
        description: >-
          Which harness suits a model? One row is a model in one harness, over the current card
          versions that it ran in all of its harnesses, since the last detected change.
        facets: [suite, variant, model]
        columns:
          <<: [*entry, *suite_estimate]
          harnesses: How many harnesses this model ran in
          since: *since
          judges: *judges
          stacks: *stacks

      unscored_runs:
        description: Which runs have no score, and why? One row is a pending or errored run.
        facets: [status]
        columns:
          <<: [*cell, *run_summary]

      agent_struggles:
        description: Where do agents struggle? One row is one tool as a system used it on a card version.
        columns:
          <<: *cell
          tool: The tool's name in the transcripts
          runs: Runs that called the tool
          calls: How often they called it
          errors: How many of those calls failed; null where the transcripts do not mark failures
          error_rate: Failed calls, in percent of all calls
          runs_with_errors: Runs with at least one failed call
          repeated_calls: Calls identical to an earlier one in the same run
          top_error: The gist of the most frequent error
          top_errors: The five most frequent errors with their counts, as JSON

      transcripts:
        description: What was said and done in a run? One row is a run's transcript, as text.
        size: 10
        columns:
          run: *run
          text: The steps, joined by line ends; the run's own page shows them one by one

      runs:
        description: >-
          One row is one attempt by one system at one card version.
          The run_details view adds the suite and the card.
        sort_desc: date
        columns:
          <<: [*run_summary, *run_measures]
          variant: *variant
          model: *model
          harness: *harness
          setup: *setup
          system: *system
          is_batch_unfinished: 1 if its evaluation is known to have stopped early
          metrics: A scored run's measurements as JSON, but for cost, time and tokens
          recorded: Its status and measurements as its file gave them, where those differ, as JSON
          revised_at: When its score was last set
          unit_id: Equal for runs that were read from the same files
          digest: A hash of its content, wherever that lies
          clues_id: Equal for runs that recorded the same things about their card
          source_id: The source that the run was read from
          notes: What the run's author remarked
          recorded_cost_usd: The cost as the run recorded it
          details: &details Every other recorded field, as JSON

      metrics:
        description: One row is one metric of a suite, as decided from the settings and all its files.
        facets: [suite]
        columns:
          <<: *about_metric
          suite: *suite
          minimum: The least value that the metric can take; null where its scale is unknown
          maximum: *maximum
          is_verdict: *is_verdict
          threshold: What one run must reach to pass
          floor: A gate fails where the mean is below this
          ceiling: A gate fails where the mean is above this
          tolerance: The smallest move that matters
          tolerance_share: The same as a share of the base's mean, where tolerance is null
          question: Set while the scale or direction is in doubt; then no lead and no gate is settled

      reviews:
        description: One row is one correction, label or cause that a person or a model gave a run.
        columns:
          run: *run
          metric: The metric that it corrects or adds
          value: The reviewer's value, in the metric's own unit
          recorded_value: What the run's own file has; null for a metric that it lacks
          label: The reviewer's label for the run
          cause: The cause of failure that the reviewer names
          note: The reviewer's reason
          reviewer: Who or what reviewed it
          is_by_model: 1 for a model's review
          is_carried: 1 where it was said of another run with the same answer
          is_in_force: 0 where a later review, or a person's, overrules it

      cards:
        description: One row is one task.
        label_column: card
        facets: [suite]
        columns:
          id: &id A key that stays the same across rebuilds
          suite: *suite
          card: *card
          suite_key: The suite, with the format that named it, if one did
          title: The card's heading or description
          cluster: Equal for cards that are not independent, such as the questions on one passage
          card_group: Equal for cards that their tool groups, which together weigh as one

      card_tags:
        description: One row is one tag of one card.
        columns:
          card_id: The card
          tag: *tag

      card_versions:
        description: >-
          One row is one frozen prompt and rubric, from a card file, the lock, git history or a
          run's own record.
        label_column: card_version
        facets: [is_current]
        columns:
          id: *id
          card_id: The card that this is a version of
          card_version: *card_version
          card_hash: *card_hash
          prompt_hash: The hash of the prompt alone
          is_current: *is_current
          oracle: *oracle
          prompt: The text given to the model; null where it is not known
          rubric: The criteria, as a JSON list
          path: The card's file, within its source
          first_commit: The first commit that held this version
          committed_at: When that commit was made
          details: *details

      rubric_scores:
        description: One row is one criterion of one run.
        columns:
          <<: *criterion
          run: *run
          position: The row's place in the rubric
          points: The points awarded; 1 for a gate that passed
          weight: The row's share of a weighted rubric; null in other rubrics
          evidence: What the award rests on

      judgements:
        description: One row is one judge's verdict on a run that keeps its judgements apart.
        columns:
          run: *run
          judge: *judge
          score: 100 × points / max_points; null while a rubric row is open
          points: The points awarded
          max_points: *max_points
          details: How it was made, such as a model judge's settings and cost, as JSON

      judgement_awards:
        description: One row is one judge's award for one criterion of one run.
        columns:
          run: *run
          judge: *judge
          position: The row's place in the rubric
          criterion: The name of a rubric row, such as J1
          kind: machine, judged, gate or metric
          points: The points awarded
          max_points: *max_points
          evidence: What the award rests on

      annotations:
        description: One row is one entry of an annotations.yml.
        label_column: note
        columns:
          id: *id
          project: The file's folder, relative to the database
          line: The line on which the entry starts
          note: What someone knew of these runs
          is_excluding: 1 if its runs count nowhere
          change: acknowledged or dismissed, for a change detected on its runs
          selector: The fields that name its runs, with their values, as JSON

      run_annotations:
        description: One row is one run that one annotation names.
        columns:
          run: *run
          annotation_id: The annotation

      stack_versions:
        description: One row is one named version that a run was made with.
        columns:
          <<: *stack_entry
          run: *run

      artifacts:
        description: One row is one file that a run produced.
        columns:
          run: *run
          name: The file's path within the run
          size_bytes: The file's size
          content: The file itself; null where it is too large to keep

      reported_figures:
        description: One row is one figure that another tool computed for a system in a batch.
        facets: [suite, name]
        columns:
          suite: *suite
          variant: *variant
          model: *model
          harness: *harness
          setup: *setup
          batch: *batch
          name: What the tool calls the figure
          value: The figure as the tool wrote it
          score: The figure from 0 to 100, where its scale is known
          is_headline: 1 for the figure that the tool leads with
          started_at: When the batch began

      sources:
        description: One row is a folder or file that was ingested.
        label_column: path
        columns:
          id: *id
          path: *source
          chosen_suite: The suite named with --suite, kept for rebuilds
          mapping: Which column of its tables is which field, as JSON
          metrics: What --metric said of its metrics, as JSON

    # Each query charts one suite and variant, because scores from two are not comparable. `chosen`
    # is the one that ran last. A page holds 1,000 rows, so series keep their latest points.
    # `empty` is what the plugin says of a query that gives no rows.
    queries:
      best_models:
        title: Which system is best?
        description: >-
          The ranked systems of one suite and variant, by default the overview's. The overall view
          also lists the unranked ones, with the reason.
        empty: No system has a rank here. The overall view says why.
        fragment: g.mark=bar&g.x_column=mean&g.x_type=quantitative&g.y_column=model_in_harness&g.y_type=ordinal
        hide_sql: true
        sql: |-
          with chosen as (
            select suite, variant from overall
            where :suite in ('', suite) and :variant in ('', variant)
            group by suite, variant
            order by count(rank) > 0 desc, max(last_date) desc, sum(runs) desc, suite, variant
            limit 1
          )
          select
            printf('%2d. %s%s', rank, system, iif(cards_estimated, ', partly estimated', ''))
              as model_in_harness,
            mean, ci_low, ci_high, cards, runs, errors, since, suite, variant, vs_leader, cards_estimated
          from chosen inner join overall using (suite, variant)
          where rank is not null
          order by rank, system

      best_on_card:
        title: Which system is best on one card?
        description: >-
          The current version of one card, on the runs that count. By default, the card of the
          overview's suite whose mean is nearest 50, which leaves most room for systems to differ.
        empty: No system has a score on the card's current version.
        fragment: g.mark=bar&g.x_column=current_mean&g.x_type=quantitative&g.y_column=model_in_order&g.y_type=ordinal
        hide_sql: true
        sql: |-
          with chosen as (
            select suite, variant from overall
            where :suite in ('', suite) and :variant in ('', variant)
              and (:card = '' or (suite, variant) in (select suite, variant from card_health where card = :card))
            group by suite, variant
            order by sum(runs) > 0 desc, max(last_date) desc, sum(runs) desc, suite, variant
            limit 1
          ), one as (
            select suite, variant, card from chosen cross join card_health using (suite, variant)
            where :card in ('', card)
            order by standing = 'ranked' desc, abs(mean - 50) nulls last, card
            limit 1
          ), board as materialized (
            select * from one cross join leaderboard using (suite, card, variant)
            where is_current and current_runs > 0
          )
          select
            system as model_in_harness,
            rank, current_mean, current_ci_low, current_ci_high, current_runs,
            suite, card, card_version, variant,
            iif(rank, printf('%3d. %s', rank, system), system) as model_in_order
          from board
          order by rank, system

      score_by_day:
        title: How did scores move from day to day?
        description: >-
          Each system's mean over the current cards that it ran that day, in one suite and variant.
          A line joins only days with the same cards. The latest 1,000 points are shown: name a
          model to see further back.
        empty: No scored run on a current card version has a date.
        fragment: g.mark=circle&g.x_column=day&g.x_type=temporal&g.y_column=mean&g.y_type=quantitative&g.color_column=model_in_harness
        hide_sql: true
        sql: |-
          with chosen as (
            select suite, variant from overall
            where :suite in ('', suite) and :variant in ('', variant) and :model in ('', model)
            group by suite, variant
            order by sum(runs) > 0 desc, max(last_date) desc, sum(runs) desc, suite, variant
            limit 1
          )
          select
            -- A time without a zone keeps the chart's days the same in every zone.
            date || 'T00:00' as day,
            system as model_in_harness,
            mean, runs, suite, variant, cards, card_set
          from chosen inner join suite_days using (suite, variant)
          where mean is not null and :model in ('', model)
          order by date desc, system
          limit 1000

      score_by_batch:
        title: How did each batch or release go?
        description: >-
          Each system's mean over the cards of each batch, in one suite and variant, numbered in
          order of time. A line joins only batches with the same cards. The latest 300 points are shown.
        empty: No batch has a scored run.
        fragment: g.mark=circle&g.x_column=batch_in_order&g.x_type=ordinal&g.y_column=mean&g.y_type=quantitative&g.color_column=model_in_harness
        hide_sql: true
        sql: |-
          with chosen as (
            select suite, variant from overall
            where :suite in ('', suite) and :variant in ('', variant) and :model in ('', model)
            group by suite, variant
            order by sum(runs) > 0 desc, max(last_date) desc, sum(runs) desc, suite, variant
            limit 1
          ), latest as (
            select * from chosen inner join batch_summary using (suite, variant)
            where mean is not null and not is_oracle and :model in ('', model)
            order by started_at desc, batch desc, system
            limit 300
          )
          select
            printf('%3d. %s', dense_rank() over (order by started_at, batch), batch) as batch_in_order,
            system as model_in_harness,
            mean, ci_low, ci_high, cards, runs, suite, variant, card_set
          from latest
          order by started_at, batch, system

      metric_by_batch:
        title: How did one metric move from batch to batch?
        description: >-
          Each system's mean in each batch, in the metric's own unit. By default, the main metric or
          else the first. The latest 300 points are shown.
        empty: No batch has a value of this metric.
        fragment: g.mark=circle&g.x_column=batch_in_order&g.x_type=ordinal&g.y_column=mean&g.y_type=quantitative&g.color_column=system
        hide_sql: true
        sql: |-
          with chosen as (
            select suite, variant, metric from metric_summary
            where :suite in ('', suite) and :variant in ('', variant) and :metric in ('', metric)
            group by suite, variant, metric
            order by sum(runs) > 0 desc, is_quality desc, max(last_date) desc, is_main desc, suite, variant, metric
            limit 1
          ), latest as (
            select * from chosen inner join metric_series using (suite, variant, metric)
            where runs > 0
            order by started_at desc, batch desc, system
            limit 300
          ), timed as (select *, min(started_at) over (partition by batch) as start from latest)
          select
            printf('%3d. %s', dense_rank() over (order by start, batch), batch) as batch_in_order,
            system, metric, mean, ci_low, ci_high, cards, runs, missing, suite, variant, card_set
          from timed
          order by start, batch, system

      cost_and_score:
        title: What does a better score cost?
        description: The ranked systems of one suite and variant that have a cost on every card.
        empty: No ranked system has a cost on every card. `prices` in benchdb.yml gives one to runs with tokens.
        fragment: g.mark=circle&g.x_column=cost_per_run_usd&g.x_type=quantitative&g.y_column=mean&g.y_type=quantitative&g.color_column=model_in_harness
        hide_sql: true
        sql: |-
          with chosen as (
            select suite, variant from overall
            where :suite in ('', suite) and :variant in ('', variant)
            group by suite, variant
            order by count(rank + cost_per_run_usd) > 0 desc,
              sum(runs) > 0 desc, max(last_date) desc, sum(runs) desc, suite, variant
            limit 1
          )
          select
            system || iif(cards_estimated or is_cost_estimated, ', partly estimated', '') as model_in_harness,
            cost_per_run_usd, mean, ci_low, ci_high, on_frontier, runs, suite, variant,
            cards_estimated, is_cost_estimated
          from chosen inner join cost_frontier using (suite, variant)
          where on_frontier is not null
          order by cost_per_run_usd

      hardest_cards:
        title: Which cards are hardest?
        description: >-
          The 40 current cards of one suite and variant on which even the best system does worst.
          A bar is the points that it misses.
        empty: No current card version has a score from 0 to 100.
        fragment: g.mark=bar&g.x_column=points_missed&g.x_type=quantitative&g.y_column=card_in_order&g.y_type=ordinal
        hide_sql: true
        sql: |-
          with chosen as (
            select suite, variant from overall
            where :suite in ('', suite) and :variant in ('', variant)
            group by suite, variant
            order by sum(runs) > 0 desc, max(last_date) desc, sum(runs) desc, suite, variant
            limit 1
          ), hardest as (
            select
              card, max(current_mean) as best_mean, current_ci_low, current_ci_high,
              current_runs, model, harness, suite, variant
            from chosen inner join leaderboard using (suite, variant)
            where is_current and current_runs > 0 and passes is not null
            group by card
            order by best_mean, card
            limit 40
          )
          select
            *, 100 - best_mean as points_missed,
            printf('%3d. %s', row_number() over (order by best_mean, card), card) as card_in_order
          from hardest
          order by best_mean, card

      failed_criteria:
        title: Which criteria fail most often?
        description: >-
          The 30 criteria with the most runs that got less than full points, over all systems.
          Criteria that failed only once are shown where none failed twice.
        empty: No criterion got less than full points.
        fragment: g.mark=bar&g.x_column=failures&g.x_type=quantitative&g.y_column=criterion_of_card&g.y_type=ordinal
        hide_sql: true
        sql: |-
          with failing as (
            select
              card, criterion, sum(failures) as failures, sum(runs) as runs,
              min(description) as description, suite, card_version, variant
            from criterion_failures
            where :suite in ('', suite) and :card in ('', card) and :model in ('', model)
            group by suite, card, card_version, card_hash, variant, criterion
            having sum(failures) > 0
            order by sum(failures) desc, sum(runs), card, criterion
            limit 30
          )
          select
            printf('%2d. %s %s', row_number() over (order by failures desc, runs, card, criterion),
              card, criterion
            ) as criterion_of_card,
            round(100.0 * failures / runs, 1) as failure_rate,
            failures, runs, description, suite, card_version, variant
          from failing
          where failures >= (select min(2, max(failures)) from failing)
          order by criterion_of_card

      spending:
        title: What has each system cost?
        description: >-
          The total cost of its scored, errored and pending runs, with the estimates from `prices`.
          Where runs_with_cost is below runs, the real total is higher.
        empty: There are no runs.
        fragment: g.mark=bar&g.x_column=cost_usd&g.x_type=quantitative&g.y_column=model_in_order&g.y_type=ordinal
        hide_sql: true
        sql: |-
          select
            system as model, round(sum(cost_usd), 4) as cost_usd,
            count(*) as runs, count(cost_usd) as runs_with_cost,
            printf('%3d. %s%s', row_number() over (order by sum(cost_usd) desc, system), system,
              iif(max(is_cost_estimated), ', estimated', '')
            ) as model_in_order
          from eligible_runs
          where :suite in ('', suite)
          group by system
          order by cost_usd desc, system

      recent_changes:
        title: What changed lately?
        description: The latest 100 detected shifts, with what else changed at the time.
        empty: No shift was detected. The overview says whether there were enough runs to look for one.
        hide_sql: true
        sql: |-
          select
            date, batch, suite, variant, coalesce(card, '(whole suite)') as card,
            coalesce(system, '(all systems)') as model,
            round("after" - "before", iif(measure = 'metric', 4, 1)) as shift,
            "before", "after", runs_before, runs_after, p, suspects, measure, recovered, metric, tag
          from changes
          where :suite in ('', suite)
          order by date desc, suite, variant, card, model
          limit 100

      waiting_runs:
        title: Which runs still need a score?
        description: The oldest 500 pending runs.
        empty: No run is waiting for a score.
        hide_sql: true
        sql: |-
          select run, date, suite, card, model, harness, setup, path
          from unscored_runs
          where status = 'pending' and :suite in ('', suite)
          order by date, run
          limit 500
