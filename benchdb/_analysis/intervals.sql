-- The 95% interval of each row of `means`, as _stats/intervals.py works it out for one card.
-- A run that is itself a mean is worth many trials; repeats that disagree, fewer.
scaled as (
    select
        *,
        (mean - least) / (most - least) as share,
        max(mean_square - mean * mean, 0) as variance
    from means
),

weighed as (
    select
        *,
        min(variance / ((most - least) * (most - least)), share * (1 - share)) as spread,
        max(runs, min(trials, coalesce(
            (runs - 1) * (mean - least) * (most - mean) / nullif(round(variance, 9), 0), trials
        ))) as worth
    from scaled
),

-- Partial scores that agree are worth up to six more runs.
pulled as (
    select
        *,
        iif(worth > runs, share * (1 - share), spread) as noise,
        3.841458820694124 / case
            when worth > runs then worth
            -- A file of totals does not say how many cases stand behind them.
            when runs > 1 or card != 'total'
                then runs + 8 * min(runs - 1, 3) * (share * (1 - share) - spread)
        end as pull
    from weighed
),

leaning as (
    select
        *,
        pull * (share + coalesce(noise / share, 0)) / 2 as down,
        pull * (1 - share + coalesce(noise / (1 - share), 0)) / 2 as up,
        -- Without a scale it is Student's, whose quantiles stop at 60 degrees of freedom here.
        json_extract('{student}', '$[' || max(min(runs - 2, 59), 0) || ']')
        -- A few equal values say nothing of how far the next may lie.
        * sqrt(iif(variance > 1e-14 * mean * mean or runs >= 10, variance, null) / (runs - 1))
            as reach
    from pulled
),

-- On a scale it is a score interval, which for passes and failures is Wilson's.
intervals as (
    select
        *,
        cast(round(iif(
            share is null,
            max(mean - reach, coalesce(least, mean - reach)),
            least + (most - least) * (share + down - sqrt(pull * noise + down * down)) / (1 + pull)
        ), 9) as real) as ci_low,
        cast(round(iif(
            share is null,
            mean + reach,
            most - (most - least) * (1 - share + up - sqrt(pull * noise + up * up)) / (1 + pull)
        ), 9) as real) as ci_high
    from leaning
)
