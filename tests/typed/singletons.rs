//! Singletons as the parameters of queries and systems.

use crate::support::*;
use ingot_ecs::*;

#[test]
fn a_query_reads_and_writes_singletons_in_order() -> Result {
    #[derive(Component)]
    struct Log(Vec<i64>);

    let mut world = threaded_world();
    world.spawn_many((0..2000).map(Position))?;
    world.add(Entity::GLOBALS, (Speed(3), Log(Vec::new())))?;
    let query = Query::<(&Position, Singleton<Speed>, SingletonMut<Log>)>::new(&mut world)?;
    query.with_grain(64).par_each(&mut world, |(position, speed, log)| {
        log.0.push(position.0 + i64::from(speed.0));
    })?;
    assert_eq!(world.singleton::<Log>().unwrap().0, Vec::from_iter(3..2003));
    Ok(())
}

#[test]
fn a_missing_singleton_is_an_error_unless_it_is_optional() -> Result {
    let mut world = world();
    world.spawn(Position(0))?;
    let required = Query::<(&Position, Singleton<Speed>)>::new(&mut world)?;
    world.add_system(System::each("needs", &required, |_| unreachable!()))?;
    for refused in [
        required.read(&world, |_| unreachable!()),
        required.par_each(&mut world, |_| unreachable!()),
        world.update(0.0),
    ] {
        let error = refused.unwrap_err();
        assert_eq!(error.status(), Status::NoComponent);
        assert!(error.message().contains("\"Speed\""), "{error}");
    }
    let optional = Query::<(&Position, Option<Singleton<Speed>>)>::new(&mut world)?;
    let mut seen = Vec::new();
    optional.read(&world, |(_, speed)| seen.push(speed.copied()))?;
    world.set_singleton(Speed(2))?;
    optional.read(&world, |(_, speed)| seen.push(speed.copied()))?;
    assert_eq!(seen, [None, Some(Speed(2))]);
    Ok(())
}

#[test]
fn a_restore_undoes_a_write_to_a_singleton() -> Result {
    let mut world = world();
    world.set_singleton(Position(0))?;
    let clock = Query::<SingletonMut<Position>>::new(&mut world)?;
    world.add_system(System::each("tick", &clock, |clock| clock.0 += 1))?;
    let snapshot = world.snapshot()?;
    world.update(0.0)?;
    assert_eq!(world.singleton(), Some(&Position(1)));
    world.restore(&snapshot)?;
    assert_eq!(world.singleton(), Some(&Position(0)));
    Ok(())
}
