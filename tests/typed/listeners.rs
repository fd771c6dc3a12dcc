//! Listeners and events.

use crate::support::*;
use ingot_ecs::*;
use std::sync::Arc;
use std::sync::mpsc::channel;

#[test]
fn listeners_hear_each_moment_with_its_value() -> Result {
    let (mut world, (sender, heard)) = (world(), channel());
    let logging = |moment| {
        let sender = sender.clone();
        move |entity, value: &Position, _: Commands| sender.send((moment, entity, value.0)).unwrap()
    };
    world.on_add(logging("add"))?;
    world.on_replace(logging("replace"))?;
    world.on_set(logging("set"))?;
    let removal = world.on_remove(logging("remove"))?;
    let [a, b] = world.spawn_many([Position(1), Position(2)])?[..] else { unreachable!() };
    world.set(a, Position(3))?;
    world.get_mut::<Position>(a).unwrap().0 = 4;
    world.remove::<Position>(a)?;
    let query = Query::<(Entity, Commands), With<Position>>::new(&mut world)?;
    query.each(&mut world, |(entity, commands)| commands.add(entity, Position(5)))?;
    world.remove_listener(removal)?;
    world.destroy(b)?;
    let first = [("add", a, 1), ("add", b, 2), ("replace", a, 1), ("set", a, 3), ("remove", a, 4)];
    let played = [("replace", b, 2), ("set", b, 5)];
    assert_eq!(Vec::from_iter(heard.try_iter()), [&first[..], &played].concat());
    assert_eq!(world.remove_listener(removal).unwrap_err().status(), Status::InvalidArgument);
    Ok(())
}

#[test]
fn a_listener_hears_of_shared_values_and_tags() -> Result {
    let mut world = world();
    world
        .on_add(|entity, team: &Team, commands| commands.add(entity, Speed(team.0.len() as i32)))?;
    world.on_add(|entity, _: &Frozen, commands| commands.add(entity, Stunned(1)))?;
    let entities = world.spawn_many(["red", "red", "blue"].map(|name| (Team(name), Frozen)))?;
    for (entity, speed) in entities.into_iter().zip([3, 3, 4]) {
        assert_eq!(
            (world.get(entity), world.get(entity)),
            (Some(&Speed(speed)), Some(&Stunned(1)))
        );
    }
    Ok(())
}

#[test]
fn an_event_reaches_its_listeners_and_is_dropped_once() -> Result {
    #[derive(Component)]
    struct Hit(Arc<u32>);

    let (token, mut world) = (Arc::new(7), world());
    world.send(Hit(token.clone()))?;
    let kept = token.clone();
    world.on_event(move |hit: &Hit, commands| {
        _ = commands.spawn(Position((*hit.0 + *kept).into()))
    })?;
    world.send(Hit(token.clone()))?;
    let query = Query::<Commands, With<Position>>::new(&mut world)?;
    query.par_each(&mut world, |commands| commands.send(Hit(token.clone())))?;
    assert_eq!(Vec::from_iter(positions(&mut world).iter().map(|found| found.1)), [14, 14]);
    assert_eq!(holders(&token), 1);
    drop(world);
    assert_eq!(holders(&token), 0);
    Ok(())
}

#[test]
fn the_error_of_a_listeners_command_is_returned_by_the_call_that_caused_it() -> Result {
    let (token, mut world) = (Arc::new(0), World::builder().max_entities(1).build()?);
    let entity = world.spawn(())?;
    world.on_add(|_, _: &Owned, commands| _ = commands.spawn(()))?;
    assert_eq!(world.add(entity, Owned(token.clone())).unwrap_err().status(), Status::Limit);
    assert_eq!((world.has::<Owned>(entity), holders(&token)), (true, 1));
    world.update(0.0)
}

#[test]
fn listeners_that_undo_each_other_are_stopped() -> Result {
    let mut world = world();
    world.on_add(|entity, _: &Frozen, commands| commands.remove::<Frozen>(entity))?;
    world.on_remove(|entity, _: &Frozen, commands| commands.add(entity, Frozen))?;
    let error = world.spawn(Frozen).unwrap_err();
    assert_eq!(error.status(), Status::Limit);
    assert!(error.message().contains("\"Frozen\""), "{error}");
    Ok(())
}
