//! Worlds, types and single entities.

use crate::support::*;
use ingot_ecs::*;

#[test]
fn components_come_and_go_and_the_others_keep_their_values() -> Result {
    let mut world = world();
    // The later rounds take the quick paths.
    for round in 0..3 {
        let entity = world.spawn((Position(1), Speed(round)))?;
        world.add(entity, Frozen)?;
        world.add(entity, (Stunned(7), Position(2)))?;
        world.get_mut::<Position>(entity).unwrap().0 += 1;
        world.remove::<Frozen>(entity)?;
        assert_eq!(world.get(entity), Some(&Position(3)));
        assert_eq!(world.get::<Frozen>(entity), None);
        world.set(entity, Stunned(8))?;
        world.remove::<(Position, Frozen)>(entity)?;
        assert!(!world.has::<Position>(entity));
        assert_eq!(
            (world.get(entity), world.get(entity)),
            (Some(&Speed(round)), Some(&Stunned(8)))
        );
    }
    assert_eq!(world.entity_count(), 3);
    Ok(())
}

#[test]
fn spawning_many_equals_spawning_one_by_one() -> Result {
    let row = |at: i32| {
        (
            Stunned(at as u8),
            Position(at.into()),
            Frozen,
            Team(["a", "b"][at as usize % 2]),
            Speed(-at),
        )
    };
    let (mut bulk, mut single) = (world(), world());
    let handles = bulk.spawn_many((0..300).map(row))?;
    assert_eq!(handles, (0..300).map(|at| single.spawn(row(at))).collect::<Result<Vec<_>>>()?);
    assert_eq!(bulk.diff(&single), None);
    assert_eq!(bulk.get(handles[299]), Some(&Speed(-299)));
    assert_eq!(bulk.spawn_many((0..0).map(row))?, []);
    assert_eq!(bulk.spawn_many([(); 2])?.len(), 2);
    Ok(())
}

#[test]
fn a_stale_or_invented_handle_is_refused_in_rust_terms() -> Result {
    let mut world = world();
    let entity = world.spawn(Position(1))?;
    let missing = world.set(entity, Speed(1)).unwrap_err();
    assert_eq!(missing.status(), Status::NoComponent);
    assert!(
        missing
            .to_string()
            .starts_with(&format!("World::set: entity {entity:?}, component \"Speed\""))
    );
    world.destroy(entity)?;
    world.spawn(Position(2))?;
    let invented = [1 << 62 | 2, 1 << 63, u64::MAX, 999].map(Entity::from_bits);
    for handle in invented.into_iter().chain([entity, Entity::NONE]) {
        assert!(!world.is_alive(handle) && world.get::<Position>(handle).is_none());
        let error = world.add(handle, Frozen).unwrap_err();
        assert_eq!(error.status(), Status::NoEntity);
        assert!(!error.message().contains("ingot_"), "{error}");
    }
    assert!(!missing.message().contains("ingot_"), "{missing}");
    assert!(world.destroy(Entity::GLOBALS).unwrap_err().message().contains("Entity::GLOBALS"));
    Ok(())
}

#[test]
fn two_types_cannot_have_one_name() -> Result {
    #[derive(Clone, Copy)]
    struct Position;
    struct Speed(#[expect(dead_code)] f32);
    components! { Position; Speed; }

    let mut world = world();
    let entity = world.spawn((crate::support::Position(1), crate::support::Speed(1)))?;
    assert_eq!(world.add(entity, Speed(1.0)).unwrap_err().status(), Status::Mismatch);
    assert_eq!(Query::<&Position>::new(&mut world).unwrap_err().status(), Status::Mismatch);
    assert!(world.get::<Speed>(entity).is_none());
    Ok(())
}

#[test]
fn bad_names_and_settings_are_refused() {
    struct Named<const N: usize>;
    impl<const N: usize> Component for Named<N> {
        const INFO: Info<Self> = Info::new(["", "a\0b", "ingot.prefab"][N]);
    }
    let mut world = world();
    let errors = [
        world.register::<Named<0>>(),
        world.register::<Named<1>>(),
        world.register::<Named<2>>(),
        World::builder().chunk_capacity(100).build().map(drop),
    ];
    assert_eq!(errors.map(|error| error.unwrap_err().status()), [Status::InvalidArgument; 4]);
}

#[test]
fn values_and_tags_are_aligned() -> Result {
    #[repr(align(256))]
    struct Wide(u8);
    #[repr(align(8192))]
    struct WideTag;
    components! { Wide; WideTag; }

    let mut world = world();
    for (at, entity) in
        (0..).zip(world.spawn_many((0..5).map(|at| (Stunned(at), Wide(at), WideTag)))?)
    {
        let wide = world.get::<Wide>(entity).unwrap();
        assert_eq!((std::ptr::from_ref(wide).addr() % 256, wide.0), (0, at));
        let tag = std::ptr::from_mut(world.get_mut::<WideTag>(entity).unwrap());
        assert_eq!(std::hint::black_box(tag).addr() % 8192, 0);
    }
    Ok(())
}

#[test]
fn singletons_are_neither_counted_nor_matched() -> Result {
    let mut world = world();
    assert_eq!(world.singleton::<Position>(), None);
    world.set_singleton(Position(1))?;
    world.singleton_mut::<Position>().unwrap().0 += 1;
    assert_eq!(world.singleton(), Some(&Position(2)));
    assert_eq!((world.entity_count(), positions(&mut world)), (0, vec![]));
    Ok(())
}

#[test]
fn equal_shared_values_are_stored_once() -> Result {
    let mut world = world();
    let [a, b, c] = ["red", "blue", "red"].map(|name| world.spawn(Team(name)).unwrap());
    assert!(std::ptr::eq(world.get::<Team>(a).unwrap(), world.get(c).unwrap()));
    assert!(world.shared_values::<Team>().eq(&[Team("red"), Team("blue")]));
    world.set(b, Team("red"))?;
    assert!(world.shared_values::<Team>().eq(&[Team("red")]));
    assert_eq!(world.shared_values::<Material>().count(), 0);
    Ok(())
}

#[test]
fn a_world_and_its_handles_move_between_threads_and_are_read_by_several() -> Result {
    let mut world = world();
    world.spawn_many((0..1000).map(Position))?;
    let (query, snapshot) = (Query::<&Position>::new(&mut world)?, world.snapshot()?);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut sum = 0;
                query.read(&world, |position| sum += position.0).unwrap();
                assert_eq!(sum, 499_500);
            });
        }
    });
    std::thread::spawn(move || world.restore(&snapshot).and(query.count(&world)).map(drop))
        .join()
        .unwrap()
}

#[test]
fn singletons_are_found_whatever_their_ids() -> Result {
    macro_rules! check {
        ($($name:ident = $number:literal),*) => {
            let mut world = World::new();
            $(
                #[derive(Debug, PartialEq)]
                struct $name(u32);
                impl Component for $name {
                    const INFO: Info<Self> = Info::new(stringify!($name));
                }
                world.set_singleton($name($number))?;
            )*
            $(
                world.singleton_mut::<$name>().unwrap().0 += 10;
                assert_eq!(world.singleton(), Some(&$name($number + 10)));
                assert!(world.is_enabled::<$name>(Entity::GLOBALS));
            )*
        };
    }
    // The fourth type's id has the same place in the archetype's table as the globals' own tag.
    check!(A = 1, B = 2, C = 3, D = 4, E = 5);
    Ok(())
}
