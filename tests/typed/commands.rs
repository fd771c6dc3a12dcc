//! Changes recorded from queries, on one thread and on several.

use crate::support::*;
use ingot_ecs::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

fn crowd(mut world: World) -> Result<(World, Vec<Entity>)> {
    let entities = world.spawn_many((0..700).map(|at| (Position(at), Speed(0), Stunned(0))))?;
    Ok((world, entities))
}

#[test]
fn commands_equal_the_calls_that_they_stand_for() -> Result {
    let (mut direct, entities) = crowd(world())?;
    for (at, entity) in (0..).zip(entities) {
        match at % 8 {
            0 => direct.destroy(entity)?,
            1 => direct.add(entity, Frozen)?,
            2 => direct.add(entity, (Frozen, Team("red")))?,
            3 => direct.remove::<Speed>(entity)?,
            4 => direct.remove::<(Speed, Stunned)>(entity)?,
            5 => direct.set(entity, Speed(5))?,
            6 => direct.enable::<Stunned>(entity, false)?,
            _ => drop(direct.spawn(Position(-at))?),
        }
    }
    let record = |(entity, position, commands): (Entity, &Position, Commands)| match position.0 % 8
    {
        0 => commands.destroy(entity),
        1 => commands.add(entity, Frozen),
        2 => commands.add(entity, (Frozen, Team("red"))),
        3 => commands.remove::<Speed>(entity),
        4 => commands.remove::<(Speed, Stunned)>(entity),
        5 => commands.set(entity, Speed(5)),
        6 => commands.enable::<Stunned>(entity, false),
        _ => drop(commands.spawn(Position(-position.0))),
    };
    for parallel in [false, true] {
        let (mut world, _) = crowd(threaded_world())?;
        let query = Query::<(Entity, &Position, Commands)>::new(&mut world)?.with_grain(64);
        if parallel {
            query.par_each(&mut world, record)?
        } else {
            query.each(&mut world, record)?
        }
        assert_eq!(world.diff(&direct), None);
        assert_eq!(positions(&mut world), positions(&mut direct));
    }
    Ok(())
}

#[test]
fn a_placeholder_in_an_entity_field_becomes_the_entity() -> Result {
    let (mut world, turrets) = crowd(threaded_world())?;
    let query = Query::<(Entity, &Position, Commands)>::new(&mut world)?.with_grain(64);
    query.par_each(&mut world, |(turret, position, commands)| {
        let bullet = commands.spawn(Target(1, turret));
        commands.add(bullet, *position);
        commands.add(turret, Target(2, bullet));
    })?;
    for turret in turrets {
        let &Target(_, bullet) = world.get(turret).unwrap();
        assert_eq!(world.get(bullet), Some(&Target(1, turret)));
        assert_eq!(world.get::<Position>(bullet), world.get(turret));
    }
    Ok(())
}

#[test]
fn a_placeholder_is_refused_once_its_query_has_returned() -> Result {
    let (mut world, mut kept) = (world(), Entity::NONE);
    let entity = world.spawn(Frozen)?;
    let query = Query::<Commands, With<Frozen>>::new(&mut world)?;
    query.each(&mut world, |commands| kept = commands.spawn(()))?;
    for refused in [
        world.destroy(kept),
        world.add(entity, Target(0, kept)),
        query.each(&mut world, |commands| commands.destroy(kept)),
    ] {
        assert_eq!(refused.unwrap_err().status(), Status::NoEntity);
    }
    assert_eq!(world.entity_count(), 2);
    Ok(())
}

#[test]
fn a_command_for_an_entity_that_is_gone_is_passed_over() -> Result {
    let (token, mut world) = (Arc::new(0), world());
    world.spawn(Owned(token.clone()))?;
    Query::<(Entity, Commands)>::new(&mut world)?.each(&mut world, |(entity, commands)| {
        commands.destroy(entity);
        commands.add(entity, Owned(token.clone()));
    })?;
    assert_eq!((world.entity_count(), holders(&token)), (0, 0));
    Ok(())
}

#[test]
fn a_command_that_fails_is_reported_once_and_the_rest_are_made() -> Result {
    let token = Arc::new(0);
    let mut world = World::builder().max_entities(4).build()?;
    let entity = world.spawn(Position(0))?;
    let query = Query::<Commands, With<Position>>::new(&mut world)?;
    let twice = query.par_each(&mut world, |commands| {
        commands.add(entity, (Owned(token.clone()), Owned(token.clone())));
        commands.set(entity, Position(1));
    });
    assert!(twice.unwrap_err().message().contains("\"Owned\": it is named twice"));
    assert_eq!((world.get(entity), holders(&token)), (Some(&Position(1)), 0));

    let too_many = query.each(&mut world, |commands| (0..9).for_each(|_| _ = commands.spawn(())));
    assert_eq!((too_many.unwrap_err().status(), world.entity_count()), (Status::Limit, 4));
    query.each(&mut world, |_| ())
}

#[test]
fn a_panic_in_each_drops_its_commands_and_leaves_the_world_usable() -> Result {
    let (token, mut world) = (Arc::new(0), world());
    let entity = world.spawn(Owned(token.clone()))?;
    let query = Query::<Commands>::new(&mut world)?;
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        query.each(&mut world, |commands| {
            commands.spawn(Owned(token.clone()));
            commands.spawn(Frozen);
            panic!("in the closure");
        })
    }));
    assert!(panicked.is_err());
    assert_eq!(holders(&token), 1);
    query.each(&mut world, |commands| commands.destroy(entity))?;
    assert_eq!(world.entity_count(), 0);
    Ok(())
}
