-- Which runs may enter a figure at all? One row is a run that is not excluded, and no oracle's.
create view eligible_runs as
select * from run_details
where excluded is null and not is_oracle;
