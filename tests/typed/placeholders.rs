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

#[derive(Clone, Debug, PartialEq)]
struct Unnamed<T>(T);

impl<T: Send + Sync + 'static> Component for Unnamed<T> {
    const INFO: Info<Self> = Info::new("Unnamed");
}

#[test]
fn a_placeholder_that_a_component_does_not_name_is_replaced_or_refused() {
    #[derive(Clone, Debug, PartialEq, Hash)]
    struct HalfNamed(Entity, Entity);
    #[derive(Clone, Hash)]
    struct Hashed(Entity, Vec<Entity>);
    components! {
        HalfNamed.hashed().entity_fields(&[entity_field!(Self, 0)]);
        Hashed.hashed();
    }

    assert_resolved(Unnamed);
    assert_resolved(|entity| Unnamed((1_u8, [None, Some(entity)], String::from("a"))));
    assert_resolved(|entity| HalfNamed(entity, entity));
    assert_refused(|entity| Hashed(entity, vec![entity]));
    // Small placeholders would have the bits of these.
    assert_resolved(|_| Unnamed((i64::MIN, -0.0_f64, None::<String>)));
}

#[test]
#[allow(unsafe_code)]
fn a_placeholder_that_lingers_in_unused_bytes_does_no_harm() {
    #[derive(Clone, Debug, PartialEq)]
    #[repr(C, u64)]
    enum Aim {
        Idle,
        At(Entity),
    }

    assert_resolved(|entity| {
        let mut aim = Aim::At(entity);
        // SAFETY: the first word is the tag, and zero is that of `Idle`.
        unsafe { (&raw mut aim).cast::<u64>().write(0) };
        assert_eq!(aim, Aim::Idle);
        Unnamed(aim)
    });
}

#[test]
fn unnamed_placeholders_are_replaced_in_spawns_and_only_in_their_own_command() -> Result {
    let mut world = threaded_world();
    world.spawn_many((0..500).map(Speed))?;
    let query = Query::<(&Speed, Commands)>::new(&mut world)?.with_grain(64);
    let twice = query.par_each(&mut world, |(speed, commands)| {
        let leader = commands.spawn(Position(speed.0.into()));
        commands.spawn((Unnamed(leader), Unnamed(leader)));
        commands.spawn(Position(-1));
        (0..9).for_each(|_| _ = commands.spawn((Position(speed.0.into()), Unnamed(leader))));
    });
    assert!(twice.unwrap_err().message().contains("named twice"));
    assert_eq!(positions(&mut world).iter().filter(|found| found.1 == -1).count(), 500);
    let followers = Query::<(&Position, &Unnamed<Entity>)>::new(&mut world)?;
    assert_eq!(followers.count(&world)?, 4500);
    followers.read(&world, |(own, leader)| assert_eq!(world.get(leader.0), Some(own)))
}

#[test]
fn an_opaque_field_of_a_derived_component_is_left_alone() {
    #[derive(Component, Clone)]
    struct Sealed(Entity, #[ingot(opaque)] u64);

    let (result, value, spawned) = record(|entity| Sealed(entity, entity.to_bits()));
    let Sealed(handle, bits) = value.unwrap();
    assert_eq!((result, handle, bits >> 63), (Ok(()), spawned, 1));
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
