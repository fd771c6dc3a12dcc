//! Snapshots, checksums and diffs.
#![allow(unsafe_code)]

use crate::support::*;
use ingot_ecs::*;
use std::sync::Arc;

#[test]
fn a_restored_world_cannot_be_told_from_one_that_never_ran_ahead() -> Result {
    #[derive(Component, Clone)]
    struct Owned(Arc<u32>);

    let token = Arc::new(7);
    let start = || -> Result<_> {
        let mut world = world();
        let row = |at| (Position(at), Stunned(0), Team("red"), Owned(token.clone()), Frozen);
        world.spawn_many((0..300).map(row)).map(|entities| (world, entities))
    };
    let ((mut steady, _), (mut ahead, entities)) = (start()?, start()?);
    let snapshot = ahead.snapshot()?;
    for _ in 0..2 {
        ahead.destroy(entities[0])?;
        ahead.set(entities[1], Team("blue"))?;
        ahead.enable::<Stunned>(entities[2], false)?;
        ahead.set(entities[3], Owned(Arc::new(8)))?;
        ahead.spawn(Speed(1))?;
        assert_ne!(ahead.checksum(), steady.checksum());
        ahead.restore(&snapshot)?;
        assert_eq!((ahead.checksum(), ahead.diff(&steady)), (steady.checksum(), None));
    }
    assert_eq!(positions(&mut ahead), positions(&mut steady));
    assert_eq!(ahead.spawn(())?, steady.spawn(())?);
    assert_eq!((*ahead.get::<Owned>(entities[3]).unwrap().0, holders(&token)), (7, 900));
    Ok(())
}

#[test]
fn capturing_again_replaces_what_a_snapshot_holds() -> Result {
    let mut world = world();
    let (entity, mut snapshot) = (world.spawn(Position(1))?, world.snapshot()?);
    let step = Query::<&mut Position>::new(&mut world)?;
    step.each(&mut world, |position| position.0 += 1)?;
    world.capture(&mut snapshot)?;
    step.par_each(&mut world, |position| position.0 += 1)?;
    world.restore(&snapshot)?;
    assert_eq!(world.get(entity), Some(&Position(2)));
    Ok(())
}

#[test]
fn a_value_that_is_not_copy_is_never_duplicated_even_without_a_destructor() -> Result {
    struct Unique(#[expect(dead_code)] &'static mut [u8]);
    struct Token;
    components! { Unique; Token; }

    let mut world = world();
    let mut snapshot = world.snapshot()?;
    let entity = world.spawn(Unique(&mut []))?;
    let refused = world.snapshot().unwrap_err();
    assert_eq!(refused.status(), Status::NotCopyable);
    assert!(refused.message().contains("\"Unique\""), "{refused}");
    world.destroy(entity)?;
    world.capture(&mut snapshot)?;
    world.set_singleton(Token)?;
    assert_eq!(world.capture(&mut snapshot).unwrap_err().status(), Status::NotCopyable);
    Ok(())
}

#[test]
fn a_diff_names_the_first_entity_and_component() -> Result {
    let (mut a, mut b) = (world(), world());
    b.register::<Speed>()?;
    let entities = a.spawn_many((0..3).map(|at| (Position(at), Speed(0))))?;
    b.spawn_many((0..3).map(|at| (Position(at), Speed(0))))?;
    assert_eq!((a.diff(&b), a.checksum()), (None, b.checksum()));
    let first = |a: &World, b: &World| a.diff(b).map(|found| (found.entity, found.component));
    b.destroy(entities[2])?;
    assert_eq!(first(&a, &b), Some((entities[2], None)));
    b.set(entities[1], Speed(1))?;
    assert_eq!(first(&a, &b), Some((entities[1], Some("Speed"))));
    b.add(entities[0], Frozen)?;
    assert_eq!(first(&a, &b), Some((entities[0], Some("Frozen"))));
    Ok(())
}

#[test]
fn padding_counts_in_no_checksum() -> Result {
    #[derive(Clone, Copy, Hash)]
    #[repr(C)]
    struct Padded<const HASHED: bool>(u8, u64);
    impl<const HASHED: bool> Component for Padded<HASHED> {
        const INFO: Info<Self> =
            if HASHED { Info::new("hashed").hashed() } else { Info::new("unhashed").unhashed() };
    }
    fn checksum<const HASHED: bool>(padding: u8, value: u64) -> Result<u64> {
        let mut world = world();
        let entity = world.spawn(Padded::<HASHED>(1, value))?;
        let stored = std::ptr::from_mut(world.get_mut::<Padded<HASHED>>(entity).unwrap());
        // SAFETY: these seven bytes are its padding.
        unsafe { stored.cast::<u8>().add(1).write_bytes(padding, 7) };
        Ok(world.checksum())
    }
    assert_eq!(checksum::<true>(0, 1)?, checksum::<true>(9, 1)?);
    assert_ne!(checksum::<true>(0, 1)?, checksum::<true>(0, 2)?);
    assert_eq!(checksum::<false>(0, 1)?, checksum::<false>(9, 2)?);
    Ok(())
}

#[test]
fn a_component_that_says_nothing_of_its_values_is_opaque() -> Result {
    let (mut world, empty) = (world(), world());
    let entity = world.spawn(Owned(Arc::new(1)))?;
    let errors = [
        world.try_checksum().unwrap_err(),
        world.fingerprint().unwrap_err(),
        world.try_diff(&empty).unwrap_err(),
        empty.try_diff(&world).unwrap_err(),
    ];
    for error in errors {
        assert_eq!(error.status(), Status::Opaque);
        assert!(error.message().contains("\"Owned\""), "{error}");
    }
    let panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.checksum()));
    assert!(panicked.unwrap_err().downcast::<String>().unwrap().contains("\"Owned\""));
    world.destroy(entity)?;
    assert_eq!(world.checksum(), empty.checksum());
    Ok(())
}

#[test]
fn a_fingerprint_counts_the_handles_to_come() -> Result {
    let (mut world, fresh) = (world(), world());
    let snapshot = world.snapshot()?;
    let entity = world.spawn(Position(0))?;
    world.destroy(entity)?;
    assert_eq!(world.checksum(), fresh.checksum());
    assert_ne!(world.fingerprint()?, fresh.fingerprint()?);
    world.restore(&snapshot)?;
    assert_eq!(world.fingerprint()?, fresh.fingerprint()?);
    Ok(())
}

#[test]
fn several_threads_may_hash_and_read_one_world() -> Result {
    #[derive(Component)]
    struct Path(Vec<i64>);

    let mut world = world();
    let entities = world.spawn_many((0..500).map(|at| (Position(at), Path(vec![at]))))?;
    let look = || {
        let found = entities.iter().filter_map(|&entity| world.get::<Path>(entity)).count();
        (found, world.fingerprint(), world.entity_json(entities[7]))
    };
    let alone = look();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..200).for_each(|_| assert_eq!(look(), alone)));
        }
    });
    Ok(())
}
