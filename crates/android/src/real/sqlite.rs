//! The natives of `clinit.system.database.Sqlite`. A value is null, a `Long`, a `Double`, a `String` or a `byte[]`.

use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clinit_os::Handles;
use clinit_reflect::{box_value, mirror, unbox};
use clinit_vm::{Kind, Natives, Obj, Result, Thread, Thrown, Value};
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, OpenFlags};

/// How long a connection waits for another's lock, as in AOSP's `android_database_SQLiteConnection.cpp`.
const BUSY_TIMEOUT: Duration = Duration::from_millis(2500);

/// SQLite runs without the VM lock, since it may wait for a connection on another thread.
#[derive(Default)]
struct Connections(Handles<Arc<Mutex<Connection>>>);

pub fn register(natives: &mut Natives) {
    let connections = Rc::new(Connections::default());
    natives.class("clinit/system/database/Sqlite", move |class| {
        class
            .add_with("open", &connections, Connections::open)
            .add_with("close", &connections, |all: &Connections, t: &mut Thread, handle| all.0.free(t, handle))
            .add_with("describe", &connections, Connections::describe)
            .add_with("run", &connections, Connections::run)
            .add_with("counters", &connections, Connections::counters);
    });
}

impl Connections {
    fn open(&self, t: &mut Thread, path: Obj, may_write: bool, may_create: bool) -> Result<i64> {
        let mut flags = if may_write { OpenFlags::SQLITE_OPEN_READ_WRITE } else { OpenFlags::SQLITE_OPEN_READ_ONLY };
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, may_create);
        let path = t.string(path);
        let connection = t.blocking(|| connect(&path, flags)).map_err(|error| throw(t, &error))?;
        Ok(self.0.insert(Arc::new(Mutex::new(connection))))
    }

    fn with<T: Send>(
        &self,
        t: &mut Thread,
        handle: i64,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send,
    ) -> Result<T> {
        let connection = self.0.with(t, handle, |connection| connection.clone())?;
        let outcome = t.blocking(|| work(&connection.lock().unwrap_or_else(PoisonError::into_inner)));
        outcome.map_err(|error| throw(t, &error))
    }

    /// Gives the names of the columns. `shape` gets the number of parameters, and 1 if the statement only reads.
    fn describe(&self, t: &mut Thread, handle: i64, sql: Obj, shape: Obj) -> Result<Obj> {
        let sql = t.string(sql);
        let (columns, numbers) = self.with(t, handle, |connection| {
            let statement = connection.prepare_cached(&sql)?;
            let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
            Ok((columns, [statement.parameter_count() as i32, statement.readonly().into()]))
        })?;
        t.heap.set_elements::<i32>(shape, 0, &numbers);
        mirror::strings(t, &columns)
    }

    /// Gives the rows from `first` on, as many as fit in `budget` bytes but at least one. `count` gets the number of
    /// rows that were stepped over, which with `counts_all` is all of them.
    #[allow(clippy::too_many_arguments, reason = "it is a native")]
    fn run(
        &self,
        t: &mut Thread,
        handle: i64,
        sql: Obj,
        arguments: Obj,
        first: i32,
        budget: i32,
        counts_all: bool,
        count: Obj,
    ) -> Result<Obj> {
        let sql = t.string(sql);
        let arguments = Vec::from_iter(t.object_elements(arguments).into_iter().map(|argument| to_sql(t, argument)));
        let window = Window { first: first as usize, budget: budget as usize, counts_all };
        let (rows, stepped) = self.with(t, handle, |connection| window.fill(connection, &sql, &arguments))?;
        t.heap.set_element(count, 0, stepped as i32);
        let (row_class, object) = (t.boot_class("[Ljava/lang/Object;")?, t.well_known.object);
        t.object_array_from(row_class, rows, |t, row| t.object_array_from(object, row, from_sql))
    }

    /// The rows that the last statement changed, the last row id, and the rows changed since the connection opened.
    fn counters(&self, t: &mut Thread, handle: i64) -> Result<Obj> {
        let read = |connection: &Connection| {
            Ok([connection.changes() as i64, connection.last_insert_rowid(), connection.total_changes() as i64])
        };
        let counters = self.with(t, handle, read)?;
        t.array_from(&counters)
    }
}

fn connect(path: &str, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // The bundled SQLite would enforce foreign keys unasked, and write temporary files where an app may not.
    connection.execute_batch("PRAGMA foreign_keys = OFF; PRAGMA temp_store = MEMORY")?;
    // Android's collations are ICU's. These agree with them on unaccented Latin text: `LOCALIZED` ignores case.
    connection.create_collation("LOCALIZED", |left, right| left.to_lowercase().cmp(&right.to_lowercase()))?;
    connection.create_collation("UNICODE", |left, right| {
        left.to_lowercase().cmp(&right.to_lowercase()).then(right.cmp(left))
    })?;
    Ok(connection)
}

/// The part of a query's result that a cursor is to hold.
struct Window {
    first: usize,
    budget: usize,
    counts_all: bool,
}

impl Window {
    fn fill(&self, connection: &Connection, sql: &str, arguments: &[Sql]) -> rusqlite::Result<(Vec<Vec<Sql>>, usize)> {
        let mut statement = connection.prepare_cached(sql)?;
        let columns = statement.column_count();
        let mut rows = statement.query(rusqlite::params_from_iter(arguments))?;
        let (mut kept, mut size, mut stepped) = (Vec::new(), 0, 0);
        while (size <= self.budget || self.counts_all)
            && let Some(row) = rows.next()?
        {
            if stepped >= self.first && size <= self.budget {
                let values = (0..columns).map(|column| row.get(column)).collect::<rusqlite::Result<Vec<Sql>>>()?;
                size += values.iter().map(size_in_window).sum::<usize>();
                kept.push(values);
            }
            stepped += 1;
        }
        Ok((kept, stepped))
    }
}

fn size_in_window(value: &Sql) -> usize {
    const FIELD_SLOT: usize = 12;
    match value {
        Sql::Text(text) => FIELD_SLOT + text.len(),
        Sql::Blob(bytes) => FIELD_SLOT + bytes.len(),
        _ => FIELD_SLOT,
    }
}

fn to_sql(t: &Thread, object: Option<Obj>) -> Sql {
    let Some(object) = object else { return Sql::Null };
    match unbox(t, object) {
        Some((_, Value::Long(number))) => Sql::Integer(number),
        Some((_, Value::Double(number))) => Sql::Real(number),
        _ if t.heap.class_of(object) == t.well_known.string => Sql::Text(t.string(object)),
        _ if t.class_of(object).element_kind() == Some(Kind::Byte) => Sql::Blob(t.heap.elements(object)),
        _ => Sql::Null,
    }
}

fn from_sql(t: &mut Thread, value: Sql) -> Result<Option<Obj>> {
    match value {
        Sql::Null => Ok(None),
        Sql::Integer(number) => box_value(t, Kind::Long, number.into()),
        Sql::Real(number) => box_value(t, Kind::Double, number.into()),
        Sql::Text(text) => t.new_string(&text).map(Some),
        Sql::Blob(bytes) => t.byte_array_from(&bytes).map(Some),
    }
}

/// Java code chooses the exception's class and words, which depend on the level.
fn throw(t: &mut Thread, error: &rusqlite::Error) -> Thrown {
    let (code, message) = match error {
        rusqlite::Error::SqliteFailure(failure, Some(message)) => (failure.extended_code.get(), message.clone()),
        rusqlite::Error::SqlInputError { error, msg, .. } => (error.extended_code.get(), msg.clone()),
        other => (other.sqlite_error().map_or(1, |failure| failure.extended_code.get()), other.to_string()),
    };
    let descriptor = "(ILjava/lang/String;)Landroid/database/sqlite/SQLiteException;";
    let made = t
        .new_string(&message)
        .and_then(|message| t.call_static("clinit/system/database/Sqlite", "failure", descriptor, (code, message)));
    made.map_or_else(|failure| failure, Thrown::Exception)
}
