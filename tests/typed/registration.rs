//! How types get their names and become known to a world.

use crate::support::*;
use ingot_ecs::*;
use std::marker::PhantomData;

#[derive(Component, Clone)]
struct Slot<const N: i8>(Vec<i64>);

#[test]
fn a_default_name_has_the_arguments_and_no_module() -> Result {
    #[derive(Component, Clone)]
    struct Health;
    #[derive(Component, Clone)]
    #[ingot(name = "game::Stat")]
    struct Stat<T, U = f32, const ON: bool = true>(U, PhantomData<T>);

    let mut world = world();
    world.register::<(Stat<Health>, Stat<Health, f32>, Slot<-12>)>()?;
    world.register::<Stat<[Slot<3>; 40], (u8, Option<String>), false>>()?;
    let mut names = Vec::new();
    world.component_stats(|stats| names.push(stats.name.to_str().unwrap().to_owned()))?;
    names.retain(|name| !name.starts_with("ingot."));
    names.sort();
    let nested = "game::Stat<[Slot<3>; 40], (u8, Option<String>), false>";
    assert_eq!(names, ["Slot<-12>", "game::Stat<Health, f32, true>", nested]);
    Ok(())
}

mod door {
    #[derive(ingot_ecs::Component)]
    pub struct State(pub u8);
}

mod enemy {
    #[derive(ingot_ecs::Component)]
    pub struct State(pub u8);
}

#[test]
fn namesakes_are_refused_as_components_and_kept_apart_as_fields() -> Result {
    #[derive(Component)]
    struct Both(Vec<door::State>, Vec<enemy::State>);

    let mut world = world();
    let entity = world.spawn((door::State(1), Both(Vec::new(), Vec::new())))?;
    let query = Query::<Commands, With<door::State>>::new(&mut world)?;
    for refused in [
        query.par_each(&mut world, |commands| commands.add(entity, enemy::State(2))),
        world.add(entity, enemy::State(2)),
    ] {
        let error = refused.unwrap_err();
        assert_eq!(error.status(), Status::Mismatch);
        assert!(error.message().contains("door::State` and `"), "{error}");
    }
    assert!(world.get::<enemy::State>(entity).is_none());
    assert_eq!(world.get::<door::State>(entity).unwrap().0, 1);
    Ok(())
}

#[test]
fn commands_register_what_they_name_on_any_thread() -> Result {
    let play = |mut world: World| -> Result<_> {
        world.spawn_many((0..2000).map(Position))?;
        let query = Query::<(Entity, &Position, Commands)>::new(&mut world)?.with_grain(64);
        world.add_system(System::each(
            "mark",
            &query,
            |(entity, &Position(at), commands)| match at / 64 % 4 {
                0 => commands.add(entity, (Slot::<0>(vec![at]), Slot::<1>(vec![at]))),
                1 => commands.add(entity, (Slot::<1>(vec![at]), Team("red"))),
                2 => drop(commands.spawn((Slot::<2>(vec![at]), Slot::<0>(vec![at])))),
                _ => commands.remove::<Slot<3>>(entity),
            },
        ))?;
        world.add_system(System::exclusive("read", |world, _| {
            let first = positions(world).into_iter().find(|found| found.1 == 0).unwrap().0;
            assert_eq!(world.get::<Slot<1>>(first).unwrap().0, [0]);
            Ok(())
        }))?;
        world.update(0.0)?;
        world.snapshot()?;
        Ok((positions(&mut world), world.fingerprint()?))
    };
    let simple = play(world())?;
    (0..20).try_for_each(|_| play(threaded_world()).map(|played| assert_eq!(played, simple)))
}

#[test]
fn the_order_of_registration_decides_nothing() -> Result {
    let play = |register: fn(&mut World) -> Result| -> Result<_> {
        let mut world = world();
        register(&mut world)?;
        world.spawn((Position(1), Frozen))?;
        world.spawn((Position(2), Speed(0)))?;
        world.spawn((Position(3), Stunned(0)))?;
        Ok((positions(&mut world), world.fingerprint()?))
    };
    let lazy = play(|_| Ok(()))?;
    assert_eq!(play(World::register::<(Stunned, Team, Speed, Frozen)>)?, lazy);
    assert_eq!(play(World::register::<(Speed, Frozen, Stunned, Position)>)?, lazy);
    Ok(())
}
