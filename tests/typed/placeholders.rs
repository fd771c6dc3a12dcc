//! A placeholder in a value becomes its entity, or the call says that it did not.

use crate::support::*;
use ingot_ecs::*;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::Arc;

#[derive(Component, Clone, Debug, PartialEq)]
struct Holder<T>(T);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Turret {
    heat: u8,
    bullet: Entity,
}

/// Has a command give an entity a value made of a placeholder. Returns the query's result, the
/// entity's value, and the entity that the placeholder became.
fn record<T: Component + Clone>(make: impl Fn(Entity) -> T + Sync) -> (Result, Option<T>, Entity) {
    let mut world = threaded_world();
    let owner = world.spawn(Frozen).unwrap();
    let query = Query::<Commands, With<Frozen>>::new(&mut world).unwrap();
    let result = query.par_each(&mut world, |commands| {
        commands.add(owner, make(commands.spawn(Position(1))));
    });
    (result, world.get(owner).cloned(), positions(&mut world)[0].0)
}

#[track_caller]
fn assert_resolved<T: Component + Clone + Debug + PartialEq>(make: impl Fn(Entity) -> T + Sync) {
    let (result, value, spawned) = record(&make);
    assert_eq!((result, value), (Ok(()), Some(make(spawned))));
}

#[track_caller]
fn assert_refused<T: Component + Clone>(make: impl Fn(Entity) -> T + Sync) {
    let (result, value, _) = record(make);
    let error = result.unwrap_err();
    assert!(error.message().contains("derive Component") && value.is_none(), "{error}");
}

#[test]
fn a_derived_component_has_its_placeholders_replaced_at_any_depth() {
    #[derive(Component, Clone, Debug, PartialEq)]
    enum Order {
        Guard(u8, Entity),
        Escort { members: Vec<Option<Entity>> },
    }
    #[derive(Component, Clone, Debug, PartialEq)]
    #[ingot(shared)]
    struct Squad(Vec<Entity>);
    #[derive(Clone, Debug, PartialEq)]
    struct Foreign(Entity);
    impl From<Entity> for Foreign {
        fn from(entity: Entity) -> Self {
            Self(entity)
        }
    }
    impl From<Foreign> for Entity {
        fn from(foreign: Foreign) -> Self {
            foreign.0
        }
    }
    #[derive(Component, Clone, Debug, PartialEq)]
    struct Converted(#[ingot(via = Entity)] Foreign);

    assert_resolved(|bullet| Turret { heat: 1, bullet });
    assert_resolved(|bullet| Holder([(0_u8, Turret { heat: 1, bullet }); 3]));
    assert_resolved(|entity| Holder(vec![vec![Entity::GLOBALS, entity], vec![entity]]));
    assert_resolved(|entity| Holder((Some(entity), Box::new(entity), Arc::new(entity))));
    assert_resolved(|entity| Holder(BTreeSet::from([entity, Entity::from_bits(1 << 60)])));
    assert_resolved(|entity| Holder(BTreeMap::from([(entity, String::from("a"))])));
    assert_resolved(|entity| Order::Guard(1, entity));
    assert_resolved(|entity| Order::Escort { members: vec![None, Some(entity)] });
    assert_resolved(|entity| Squad(vec![entity]));
    assert_resolved(|entity| Converted(Foreign(entity)));
}

#[test]
fn a_placeholder_that_a_component_does_not_name_is_refused() {
    #[derive(Clone)]
    struct Unnamed<T>(#[allow(dead_code)] T);
    impl<T: Send + Sync + 'static> Component for Unnamed<T> {
        const INFO: Info<Self> = Info::new("Unnamed");
    }
    #[derive(Clone, Debug, PartialEq)]
    struct HalfNamed(Entity, Entity);
    #[derive(Clone, Hash)]
    struct Hashed(Vec<Entity>);
    components! {
        HalfNamed.entity_fields(&[entity_field!(Self, 0)]);
        Hashed.hashed();
    }

    assert_refused(Unnamed);
    assert_refused(|entity| Unnamed((1_u8, [None, Some(entity)], String::new())));
    assert_refused(|entity| HalfNamed(Entity::NONE, entity));
    assert_resolved(|entity| HalfNamed(entity, Entity::NONE));
    assert_refused(|entity| Hashed(vec![entity]));
    // Small placeholders would have the bits of these.
    assert_eq!(record(|_| Unnamed((i64::MIN, -0.0_f64, None::<String>))).0, Ok(()));
}

#[test]
fn a_placeholder_left_through_a_reference_is_an_error() -> Result {
    let mut world = threaded_world();
    let turret =
        world.spawn((Turret { heat: 0, bullet: Entity::NONE }, Target(0, Entity::NONE)))?;
    world.set_singleton(Holder(Vec::<Entity>::new()))?;
    type All<'a> =
        (Entity, &'a mut Turret, &'a mut Target, SingletonMut<Holder<Vec<Entity>>>, Commands<'a>);
    let query = Query::<All>::new(&mut world)?;
    let errors = [
        query.each(&mut world, |(_, turret, _, _, commands)| turret.bullet = commands.spawn(())),
        query.par_each(&mut world, |(_, _, target, _, commands)| target.1 = commands.spawn(())),
        query.each(&mut world, |(_, _, _, all, commands)| all.0.push(commands.spawn(()))),
    ];
    for (error, name) in errors.map(Result::unwrap_err).iter().zip(["Turret", "Target", "Holder"]) {
        assert!(
            error.message().contains(name) && error.message().contains("Commands::set"),
            "{error}"
        );
    }
    query.each(&mut world, |(entity, turret, _, _, commands)| {
        turret.bullet = commands.spawn(());
        commands.set(entity, *turret);
    })?;
    assert!(world.is_alive(world.get::<Turret>(turret).unwrap().bullet));
    Ok(())
}

#[test]
fn looking_up_a_placeholder_is_an_error() -> Result {
    let mut world = world();
    world.spawn(Frozen)?;
    let query = Query::<(Lookup<Position>, Commands), With<Frozen>>::new(&mut world)?;
    let result = query.each(&mut world, |(positions, commands)| {
        assert_eq!(positions.get(commands.spawn(Position(1))), None);
    });
    assert_eq!(result.unwrap_err().status(), Status::NoEntity);
    Ok(())
}
