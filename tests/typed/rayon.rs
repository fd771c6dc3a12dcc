//! Jobs on rayon pools, also on those that cannot help.
#![cfg(feature = "rayon")]

use crate::support::*;
use ingot_ecs::*;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Barrier};

fn pool(threads: usize) -> Arc<ThreadPool> {
    Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

/// Runs a hundred jobs that call `also` for each entity, and checks what they wrote.
fn run_jobs(dispatch: Rayon, also: impl Fn() + Sync) -> Result {
    let mut world = world();
    world.set_dispatch(dispatch)?;
    world.spawn_many((0..1000).map(Position))?;
    let query = Query::<&mut Position>::new(&mut world)?.with_grain(64);
    for _ in 0..100 {
        query.par_each(&mut world, |position| {
            also();
            position.0 += 1;
        })?;
    }
    assert!(positions(&mut world).iter().map(|row| row.1).eq(100..1100));
    Ok(())
}

#[test]
fn the_pool_helps_with_a_job() -> Result {
    let helped = AtomicBool::new(false);
    // The owner does not finish its first entity until a thread of the pool has done one.
    run_jobs(Rayon::new(pool(2)), || {
        helped.fetch_or(rayon_core::current_thread_index().is_some(), Relaxed);
        while !helped.load(Relaxed) {
            std::thread::yield_now();
        }
    })
}

#[test]
fn jobs_finish_on_the_global_pool() -> Result {
    run_jobs(Rayon::global(), || ())
}

#[test]
fn jobs_finish_where_the_owner_is_the_only_thread_of_the_pool() -> Result {
    let pool = pool(1);
    pool.install(|| run_jobs(Rayon::new(pool.clone()), || ()))
}

#[test]
fn jobs_may_use_the_pool_themselves() -> Result {
    let pool = pool(2);
    pool.install(|| run_jobs(Rayon::new(pool.clone()), || _ = rayon_core::yield_now()))
}

#[test]
fn calls_that_begin_after_the_world_is_gone_do_nothing() -> Result {
    let (pool, gate) = (pool(1), Arc::new(Barrier::new(2)));
    let blocker = gate.clone();
    pool.spawn(move || (0..2).for_each(|_| _ = blocker.wait()));
    gate.wait();
    run_jobs(Rayon::new(pool.clone()), || assert_eq!(rayon_core::current_thread_index(), None))?;
    gate.wait();
    // This stands in the queue behind the late calls.
    pool.install(|| ());
    Ok(())
}
