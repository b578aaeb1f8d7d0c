"""The job queue. The database is the truth; a broker message only wakes a worker to come and look.

A job's work is one or more tasks, which workers hold on a lease. Every change of state locks the job's row first, so
that changes to one job happen one after another, and no two of them can deadlock.
"""
