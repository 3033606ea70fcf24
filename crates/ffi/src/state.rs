//! The native methods of `NativeState`. Its session holds only the symbols of one file's evidence.

use std::path::Path;

use jni::EnvUnowned;
use jni::objects::{JByteArray, JClass, JString};
use jni::sys::{jint, jlong};
use lynceus_core::term::FrameBuf;
use lynceus_host::state::State;

use crate::failure::{Code, answer, call};
use crate::sessions::{self, Service, Session};

/// In place of a length: the agent keeps no degrees of belief.
const NO_EVIDENCE: jint = -1;

#[unsafe(no_mangle)]
extern "system" fn Java_lynceus_NativeState_open<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
) -> jlong {
    answer(&mut env, || Ok(sessions::open(Service::State(Box::default()))))
}

/// The request holds the statements of the evidence.
#[unsafe(no_mangle)]
extern "system" fn Java_lynceus_NativeState_write<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    id: jlong,
    path: JString<'l>,
    filters: JByteArray<'l>,
    length: jint,
) {
    call(&mut env, |env| {
        let path = path.try_to_string(env)?;
        let filters = (!filters.is_null()).then(|| env.convert_byte_array(&filters)).transpose()?;
        sessions::with(id, |Session { exchange, service }| {
            let symbols = service.symbols()?;
            let mut evidence = (length != NO_EVIDENCE).then(FrameBuf::default);
            if let Some(evidence) = &mut evidence {
                evidence.load(exchange.request(length)?, symbols.len())?;
            }
            State { filters, evidence }.write(Path::new(&path), symbols).map_err(Code::State.of())
        })
    });
}

/// Returns the filters' state or null, and keeps the evidence for [`Java_lynceus_NativeState_evidence`].
#[unsafe(no_mangle)]
extern "system" fn Java_lynceus_NativeState_read<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    id: jlong,
    path: JString<'l>,
) -> JByteArray<'l> {
    call(&mut env, |env| {
        let path = path.try_to_string(env)?;
        sessions::with(id, |Session { exchange, service }| {
            let state =
                State::read(Path::new(&path), service.symbols()?).map_err(Code::State.of())?;
            exchange.reply = vec![state.evidence.is_some().into()];
            let statements = state.evidence.iter().flat_map(|evidence| evidence.as_frame().iter());
            statements.for_each(|statement| exchange.push_term(statement));
            let filters = state.filters.map(|bytes| env.byte_array_from_slice(&bytes));
            Ok(filters.transpose()?.unwrap_or_default())
        })
    })
}

/// Replies with whether the file that was read has evidence, and then its statements.
#[unsafe(no_mangle)]
extern "system" fn Java_lynceus_NativeState_evidence<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    id: jlong,
) -> jint {
    answer(&mut env, || sessions::with(id, |session| Ok(session.exchange.send())))
}
