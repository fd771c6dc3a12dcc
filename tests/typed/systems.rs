//! Systems, groups and frames.

use crate::support::*;
use ingot_ecs::*;
use std::sync::{Arc, Mutex};

#[test]
fn systems_run_by_group_then_by_their_constraints() -> Result {
    let (mut world, log) = (world(), Arc::new(Mutex::new(String::new())));
    let logging = |name: &'static str| {
        let log = log.clone();
        System::exclusive(name, move |_, _| {
            *log.lock().unwrap() += name;
            Ok(())
        })
    };
    let logged = || std::mem::take(&mut *log.lock().unwrap());
    world.add_system(logging("e").in_group(SystemId::POST_UPDATE))?;
    let group = world.add_system(System::group("group").after("b").after("?absent"))?;
    world.add_system(logging("d").in_group(group))?;
    world.add_system(logging("c").in_group(group).before("d"))?;
    let b = world.add_system(logging("b"))?;
    world.add_system(logging("a").in_group(SystemId::PRE_UPDATE))?;
    world.update(0.0)?;
    assert_eq!(logged(), "abcde");
    world.enable_system(group, false)?;
    world.update(0.0)?;
    world.run_system(group, 0.0)?;
    assert_eq!(logged(), "abecd");
    world.enable_system(group, true)?;
    world.remove_system(b)?;
    assert_eq!(world.update(0.0).unwrap_err().status(), Status::BadOrder);
    Ok(())
}

#[test]
fn neither_threads_nor_fusion_change_a_frame() -> Result {
    let play = |mut world: World, fuse: fn(System) -> System| -> Result<_> {
        let all = world.spawn_many((0..1000).map(|at| (Position(0), Speed(at))))?;
        for (&entity, &target) in all.iter().zip(all.iter().rev()) {
            world.add(entity, Target(0, target))?;
        }
        let moving = Query::<(&mut Position, &Speed, DeltaTime)>::new(&mut world)?.with_grain(64);
        let chasing = Query::<(&mut Speed, &Target, Lookup<Position>)>::new(&mut world)?;
        let leaving = Query::<(Entity, &Position, Commands)>::new(&mut world)?;
        world.add_system(fuse(System::each_chunk(
            "move",
            &moving,
            |(positions, speeds, dt)| {
                for (position, speed) in positions.iter_mut().zip(speeds) {
                    position.0 += i64::from(speed.0) * dt as i64;
                }
            },
        )))?;
        world.add_system(fuse(System::each("chase", &chasing, |(speed, target, positions)| {
            speed.0 += positions.get(target.1).map_or(0, |position| position.0 as i32 % 7);
        })))?;
        world.add_system(fuse(System::each(
            "leave",
            &leaving,
            |(entity, position, commands)| {
                if position.0 > 5000 {
                    commands.destroy(entity);
                }
            },
        )))?;
        drop((moving, chasing, leaving));
        (0..5).try_for_each(|_| world.update(2.0))?;
        Ok((positions(&mut world), world.checksum()))
    };
    let simple = play(world(), |system| system)?;
    assert!((400..600).contains(&simple.0.len()));
    assert_eq!(play(threaded_world(), |system| system.fused())?, simple);
    Ok(())
}

#[test]
fn an_exclusive_system_sees_earlier_commands_and_its_error_does_not_end_the_frame() -> Result {
    let mut world = world();
    world.spawn(Frozen)?;
    world.set_singleton(Position(0))?;
    let query = Query::<Commands, With<Frozen>>::new(&mut world)?;
    world.add_system(System::each("spawn", &query, |commands| _ = commands.spawn(())))?;
    world.add_system(System::exclusive("nest", |world, dt| world.update(dt)))?;
    world.add_system(System::exclusive("count", move |world, _| {
        query.each(world, |commands| _ = commands.spawn(()))?;
        world.set_singleton(Position(world.entity_count() as i64))
    }))?;
    // The world has moved since its systems were added.
    let mut world = Box::new(world);
    assert_eq!(world.update(0.0).unwrap_err().status(), Status::Busy);
    assert_eq!(world.singleton(), Some(&Position(3)));
    Ok(())
}

#[test]
fn a_closure_is_dropped_when_its_system_is_refused_or_removed_or_its_world_ends() -> Result {
    let (token, mut world) = (Arc::new(0), world());
    let holding = |name| {
        let token = token.clone();
        System::exclusive(name, move |world, _| world.set_singleton(Speed(*token as i32)))
    };
    let first = world.add_system(holding("first"))?;
    world.add_system(holding("second"))?;
    for name in ["first", "a\0b", ""] {
        assert_eq!(world.add_system(holding(name)).unwrap_err().status(), Status::InvalidArgument);
    }
    assert_eq!(holders(&token), 2);
    world.add_system(System::exclusive("remove", move |world, _| world.remove_system(first)))?;
    world.update(0.0)?;
    assert_eq!(holders(&token), 1);
    drop(world);
    assert_eq!(holders(&token), 0);
    Ok(())
}

#[test]
fn replacing_the_world_from_within_its_frame_aborts() {
    assert_aborts("a system replaced the world", || {
        let mut world = world();
        let replace = System::exclusive("replace", |world, _| {
            *world = World::new();
            Ok(())
        });
        world.add_system(replace).unwrap();
        world.update(0.0).unwrap();
    });
}

#[test]
fn a_system_that_asks_nothing_of_entities_runs_once_a_frame() -> Result {
    for others in [0, 1000] {
        let mut world = threaded_world();
        world.spawn_many((0..others).map(Position))?;
        world.set_singleton(Speed(0))?;
        let spawning = Query::<Commands>::new(&mut world)?;
        let timing = Query::<(DeltaTime, SingletonMut<Speed>, Lookup<Position>)>::new(&mut world)?;
        world
            .add_system(System::each("spawn", &spawning, |commands| _ = commands.spawn(Frozen)))?;
        let time = System::each_chunk("time", &timing, |(dt, total, _)| total.0 += dt as i32);
        world.add_system(time.fused())?;
        (0..10).try_for_each(|_| world.update(2.0))?;
        assert_eq!(
            (world.entity_count(), world.singleton()),
            (others as usize + 10, Some(&Speed(20)))
        );
    }
    Ok(())
}

#[test]
fn a_system_that_takes_only_the_entity_runs_for_each() -> Result {
    let mut world = world();
    world.spawn_many((0..5).map(Position))?;
    let query = Query::<(Entity, Commands)>::new(&mut world)?;
    world
        .add_system(System::each("clear", &query, |(entity, commands)| commands.destroy(entity)))?;
    world.update(0.0)?;
    assert_eq!(world.entity_count(), 0);
    Ok(())
}

#[test]
fn a_condition_sees_the_systems_before_it_and_stops_a_system_or_a_group() -> Result {
    let mut world = world();
    let entity = world.spawn((Position(0), Speed(0), Stunned(0)))?;
    let frame_divides =
        |by| move |world: &World| world.get::<Position>(entity).unwrap().0 % by == 0;
    let (frames, speeds) =
        (Query::<&mut Position>::new(&mut world)?, Query::<&mut Speed>::new(&mut world)?);
    world.add_system(System::each("count", &frames, |frame| frame.0 += 1).fused())?;
    let even = System::each("even", &speeds, |speed| speed.0 += 1).fused();
    world.add_system(even.run_if(frame_divides(2)))?;
    let rare = System::group("rare").run_if(frame_divides(2)).run_if(frame_divides(3));
    let rare = world.add_system(rare)?;
    let mark = System::exclusive("mark", move |world, _| {
        world.set(entity, Stunned(world.get::<Position>(entity).unwrap().0 as u8))
    });
    world.add_system(mark.in_group(rare))?;
    (0..11).try_for_each(|_| world.update(0.0))?;
    assert_eq!((world.get(entity), world.get(entity)), (Some(&Speed(5)), Some(&Stunned(6))));
    Ok(())
}

#[test]
fn a_system_that_captures_a_pointer_is_serial_unless_it_asks() -> Result {
    let (mut world, order) = (threaded_world(), Arc::new(Mutex::new(Vec::new())));
    world.spawn_many((0..50_000).map(Position))?;
    let query = Query::<&Position>::new(&mut world)?;
    let grained = Query::<&Position>::new(&mut world)?.with_grain(64);
    let (log, token, least) = (order.clone(), Arc::new(0), 0_i16);
    let holding = |name, query| {
        let token = token.clone();
        System::each(name, query, move |position: &Position| assert!(position.0 >= *token))
    };
    for system in [
        System::each("log", &query, move |position| log.lock().unwrap().push(position.0)),
        System::each("number", &query, move |position| assert!(position.0 >= least.into())),
        holding("asks", &query).parallel(),
        holding("grain", &grained),
        holding("fused", &query).fused(),
    ] {
        world.add_system(system)?;
    }
    world.update(0.0)?;
    assert!(order.lock().unwrap().iter().copied().eq(0..50_000));
    let mut serial = Vec::new();
    world.system_stats(|stats| serial.extend(stats.serial.map(|_| stats.name.to_owned())))?;
    assert_eq!(serial, [c"log".to_owned()]);
    Ok(())
}
