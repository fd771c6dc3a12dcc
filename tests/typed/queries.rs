//! What queries match and give, in each way of running one.

use crate::support::*;
use ingot_ecs::*;
use std::sync::Mutex;

fn matches<F: Filter>(world: &mut World, query: &Query<Entity, F>) -> Vec<Entity> {
    let mut found = Vec::new();
    query.each(world, |entity| found.push(entity)).unwrap();
    found.sort();
    found
}

fn matching<F: Filter>(world: &mut World) -> Vec<Entity> {
    let query = Query::<Entity, F>::new(world).unwrap();
    matches(world, &query)
}

#[test]
fn filters_treat_a_disabled_component_as_missing() -> Result {
    let mut world = world();
    let (bare, frozen) = (world.spawn(())?, world.spawn(Frozen)?);
    let (on, off) = (world.spawn(Stunned(0))?, world.spawn(Stunned(0))?);
    world.enable::<Stunned>(off, false)?;
    assert!(world.has::<Stunned>(off) && !world.is_enabled::<Stunned>(off));
    assert!(world.is_enabled::<Stunned>(on) && world.is_enabled::<Frozen>(frozen));
    assert_eq!(matching::<With<Stunned>>(&mut world), [on]);
    assert_eq!(matching::<Disabled<Stunned>>(&mut world), [off]);
    assert_eq!(matching::<(Without<Stunned>, Without<Frozen>)>(&mut world), [bare, off]);
    Ok(())
}

#[test]
fn optional_data_is_some_where_the_entity_has_it() -> Result {
    let mut world = world();
    let (bare, full) =
        (world.spawn(Position(1))?, world.spawn((Position(2), Stunned(3), Frozen, Team("a")))?);
    world.enable::<Stunned>(full, false)?;
    type Extras = (Option<&'static mut Stunned>, Option<&'static Frozen>, Option<Shared<Team>>);
    let mut seen = Vec::new();
    Query::<(Entity, Extras, &Position)>::new(&mut world)?.each(
        &mut world,
        |(entity, extras, position)| {
            seen.push((
                entity,
                extras.0.copied(),
                extras.1.copied(),
                extras.2.cloned(),
                position.0,
            ));
        },
    )?;
    seen.sort_by_key(|row| row.0);
    assert_eq!(
        seen,
        [(bare, None, None, None, 1), (full, Some(Stunned(3)), Some(Frozen), Some(Team("a")), 2)]
    );
    Ok(())
}

#[test]
fn every_way_of_running_visits_each_enabled_row_once() -> Result {
    let patterns: [fn(i32) -> bool; 5] =
        [|_| true, |_| false, |at| at % 3 != 0, |at| at % 64 == 63, |at| (60..900).contains(&at)];
    for enabled in patterns {
        let mut world = threaded_world();
        let entities =
            world.spawn_many((0..1001).map(|at| (Position(0), Speed(at), Stunned(0))))?;
        for (at, &entity) in (0..).zip(&entities) {
            world.enable::<Stunned>(entity, enabled(at))?;
        }
        let query =
            Query::<(&mut Position, &Speed), With<Stunned>>::new(&mut world)?.with_grain(64);
        let one = |(position, speed): (&mut Position, &Speed)| position.0 += i64::from(speed.0);
        let many = |(positions, speeds): (&mut [Position], &[Speed])| {
            assert!(!speeds.is_empty() && positions.len() == speeds.len());
            positions.iter_mut().zip(speeds).for_each(one);
        };
        query.each(&mut world, one)?;
        query.each_chunk(&mut world, many)?;
        query.par_each(&mut world, one)?;
        query.par_each_chunk(&mut world, many)?;
        let expected = (0..)
            .zip(entities)
            .map(|(at, entity)| (entity, 4 * i64::from(at) * i64::from(enabled(at))));
        assert_eq!(positions(&mut world), Vec::from_iter(expected));
        assert_eq!(query.count(&world)?, (0..1001).filter(|&at| enabled(at)).count());
    }
    Ok(())
}

#[test]
fn a_change_filter_hears_of_writes_and_not_of_reads() -> Result {
    let mut world = world();
    let (slow, fast) = (world.spawn(Position(0))?, world.spawn((Position(0), Speed(1)))?);
    let changed = Query::<Entity, Changed<Position>>::new(&mut world)?;
    assert_eq!(matches(&mut world, &changed), [slow, fast]);
    positions(&mut world);
    assert_eq!(matches(&mut world, &changed), []);
    world.get_mut::<Position>(slow).unwrap().0 = 1;
    assert_eq!(matches(&mut world, &changed), [slow]);
    Query::<&mut Position, With<Speed>>::new(&mut world)?
        .each(&mut world, |position| position.0 = 1)?;
    assert_eq!(matches(&mut world, &changed), [fast]);
    Ok(())
}

#[test]
fn a_shared_filter_narrows_a_query_until_it_is_lifted() -> Result {
    let mut world = world();
    world
        .spawn_many((0..10).map(|at| (Position(at), Team(if at < 3 { "red" } else { "blue" }))))?;
    let query = Query::<(Shared<Team>, &Position)>::new(&mut world)?;
    for (filter, expected) in [
        (Some(Team("blue")), vec![("blue", 7)]),
        (Some(Team("green")), vec![]),
        (None, vec![("red", 3), ("blue", 7)]),
    ] {
        let mut batches = Vec::new();
        query.filter_shared(&mut world, filter.as_ref())?;
        query
            .each_chunk(&mut world, |(team, positions)| batches.push((team.0, positions.len())))?;
        assert_eq!(batches, expected);
    }
    let unrelated = query.filter_shared::<Material>(&mut world, None);
    assert_eq!(unrelated.unwrap_err().status(), Status::InvalidArgument);
    Ok(())
}

#[test]
fn a_lookup_reads_other_entities_and_singletons_from_jobs() -> Result {
    let mut world = threaded_world();
    world.set_singleton(Speed(100))?;
    let targets = [world.spawn((Speed(1), Frozen))?, world.spawn(Speed(2))?, Entity::NONE];
    world.spawn_many((0..900).map(|at| (Position(0), Target(0, targets[at % 3]))))?;
    let query = Query::<(&mut Position, &Target, Lookup<Speed>, Lookup<Frozen>)>::new(&mut world)?;
    query.with_grain(64).par_each(&mut world, |(position, target, speeds, frozen)| {
        let speed = speeds.get(target.1).or(speeds.get(Entity::GLOBALS)).unwrap().0;
        position.0 = if frozen.is_enabled(target.1) { -speed } else { speed }.into();
    })?;
    assert!(positions(&mut world).iter().map(|row| row.1).eq([-1, 2, 100].repeat(300)));
    Ok(())
}

#[test]
fn reading_queries_nest() -> Result {
    let mut world = world();
    world.spawn_many((1..=3).map(Position))?;
    let (query, mut sum) = (Query::<(Entity, &Position)>::new(&mut world)?, 0);
    query.read(&world, |(a, _)| {
        query.read(&world, |(_, b)| sum += world.get::<Position>(a).unwrap().0 * b.0).unwrap();
    })?;
    assert_eq!(sum, 36);
    Ok(())
}

#[test]
fn a_panic_in_a_parallel_closure_aborts() {
    assert_aborts("in a job", || {
        let mut world = world();
        world.spawn(Position(0)).unwrap();
        Query::<&Position>::new(&mut world)
            .unwrap()
            .par_each(&mut world, |_| panic!("in a job"))
            .unwrap();
    });
}

#[test]
#[allow(unsafe_code)]
fn a_panic_in_a_dispatch_aborts() {
    struct Broken;
    // SAFETY: it never calls a task.
    unsafe impl Dispatch for Broken {
        fn helpers(&self) -> u32 {
            1
        }
        unsafe fn start(&self, _: &Task) -> u64 {
            panic!("in the pool")
        }
        unsafe fn wait(&self, _: u64) {}
    }
    assert_aborts("in the pool", || {
        let (mut world, seen) = (world(), Mutex::new(Vec::new()));
        world.set_dispatch(Broken).unwrap();
        world.spawn_many([(); 500]).unwrap();
        let query = Query::<Entity>::new(&mut world).unwrap().with_grain(64);
        query.par_each(&mut world, |entity| seen.lock().unwrap().push(entity)).unwrap();
    });
}

#[test]
fn a_query_tells_whether_it_matches_an_entity() -> Result {
    let mut world = world();
    let rows = ["red", "red", "red", "blue"].map(|team| (Stunned(0), Team(team)));
    let entities = world.spawn_many(rows)?;
    let query = Query::<Shared<Team>, With<Stunned>>::new(&mut world)?;
    query.filter_shared(&mut world, Some(&Team("red")))?;
    world.enable::<Stunned>(entities[1], false)?;
    world.destroy(entities[2])?;
    let matches: Result<Vec<_>> =
        entities.iter().map(|&entity| query.matches(&world, entity)).collect();
    assert_eq!(matches?, [true, false, false, false]);
    assert_eq!(query.matches(&World::new(), entities[0]).unwrap_err().status(), Status::Mismatch);
    Ok(())
}
