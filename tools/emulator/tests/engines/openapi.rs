//! Holds the table of routes, and replies, to `docs/openapi.yaml`.

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex};

use boon::{Compiler, SchemaIndex, Schemas};
use scotopic_compute::Access;
use scotopic_protocol::admin::Role;
use scotopic_protocol::api::COSTS_HEADER;
use scotopic_testing::Answer;
use serde_json::{Value, json};

const NAME: &str = "urn:openapi";

/// Every object in it but a map is closed, so that a field which the file lacks is a failure.
pub static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    fn close(value: &mut Value) {
        if value["type"] == "object" && value["additionalProperties"].is_null() {
            value["additionalProperties"] = json!(false);
        }
        match value {
            Value::Object(fields) => fields.values_mut().for_each(close),
            Value::Array(items) => items.iter_mut().for_each(close),
            _ => {}
        }
    }
    let mut document = serde_norway::from_str(include_str!("../../../../docs/openapi.yaml")).unwrap();
    close(&mut document);
    document
});

/// Each operation's method, path and description.
pub fn operations() -> impl Iterator<Item = (String, &'static str, &'static Value)> {
    DOCUMENT["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
        let methods = item.as_object().unwrap().iter().filter(|(method, _)| *method != "parameters");
        methods.map(move |(method, operation)| (method.to_uppercase(), path.as_str(), operation))
    })
}

/// The path's template and the operation, for a request such as `GET /v1/keys?a=b`.
pub fn find(request: &str) -> Option<(&'static str, &'static Value)> {
    let (method, path) = request.split('?').next()?.split_once(' ')?;
    let fits = |template: &str| template.split_once('{').map_or(template == path, |(start, _)| path.starts_with(start));
    operations()
        .find(|(known, template, _)| known == method && fits(template))
        .map(|(_, path, operation)| (path, operation))
}

/// Follows a reference, if one stands at this JSON pointer.
fn resolve(pointer: String) -> String {
    DOCUMENT.pointer(&format!("{pointer}/$ref")).map_or(pointer, |target| target.as_str().unwrap()[1..].into())
}

#[track_caller]
fn validate(pointer: &str, value: &Value) {
    static COMPILED: LazyLock<Mutex<(Schemas, HashMap<String, SchemaIndex>)>> = LazyLock::new(Mutex::default);
    let mut guard = COMPILED.lock().unwrap();
    let (schemas, known) = &mut *guard;
    let index = *known.entry(pointer.into()).or_insert_with(|| {
        let mut compiler = Compiler::new();
        compiler.add_resource(NAME, DOCUMENT.clone()).unwrap();
        compiler.compile(&format!("{NAME}#{}", pointer.replace('{', "%7B").replace('}', "%7D")), schemas).unwrap()
    });
    let fault = schemas.validate(value, index).err().map(|error| format!("{error:#}"));
    drop(guard);
    assert_eq!(fault, None, "{value}");
}

/// A request that succeeded must be one that the file describes, and so must every reply.
#[track_caller]
pub fn check(request: &str, body: &[u8], answer: &Answer) {
    let Some((path, operation)) = find(request) else {
        assert!(answer.status >= 400, "{request} is not in the file");
        return validate("/components/schemas/Refusal", &answer.json());
    };
    let base = format!("/paths/{}/{}", path.replace('/', "~1"), request.split(' ').next().unwrap().to_lowercase());
    let mut status = answer.status.to_string();
    if answer.status < 400 {
        for parameter in request.split(['?', '&']).skip(1) {
            let name = |index| DOCUMENT.pointer(&(resolve(format!("{base}/parameters/{index}")) + "/name"));
            assert!((0..).map_while(name).any(|name| name == parameter.split('=').next().unwrap()), "{request}");
        }
        assert_eq!(body.is_empty(), operation["requestBody"].is_null(), "{request}");
        let schema = resolve(format!("{base}/requestBody")) + "/content/application~1json/schema";
        if DOCUMENT.pointer(&schema).is_some() {
            validate(&schema, &serde_json::from_slice(body).unwrap());
        }
    } else if operation["responses"][&status].is_null() {
        status = "default".into();
    }
    let response = resolve(format!("{base}/responses/{status}"));
    let described = DOCUMENT.pointer(&response).unwrap_or_else(|| panic!("{request} has no status {status}"));
    let costs = answer.header(COSTS_HEADER);
    assert_eq!(costs.is_some(), described["headers"][COSTS_HEADER].is_object(), "{request}");
    costs.inspect(|costs| validate("/components/schemas/Costs", &serde_json::from_str(costs).unwrap()));
    match answer.header("Content-Type").and_then(|kind| kind.split(';').next()) {
        None => assert!(described["content"].is_null() && answer.body.is_empty(), "{request}"),
        Some("application/json") => validate(&(response + "/content/application~1json/schema"), &answer.json()),
        Some(kind) => assert!(described["content"][kind].is_object(), "{request} gives {kind}"),
    }
}

#[test]
fn the_file_and_the_table_agree_on_every_route_its_roles_its_parameters_and_its_body() {
    let served = BTreeSet::from_iter(scotopic_appliance::routes().map(|route| {
        let roles = match route.access {
            Access::Anyone | Access::WhileLocked => BTreeSet::from(["anyone"]),
            Access::Role(role) => [Role::Administrator.name(), role.name()].into(),
            Access::Grant(_) => [Role::Administrator.name(), Role::Client.name()].into(),
        };
        let query = BTreeSet::from_iter(route.parameters.iter().copied().chain(route.key.and(Some("key"))));
        (format!("{} /v1/{}", route.method, route.path), roles, query, route.body_bytes > 0)
    }));
    let described = BTreeSet::from_iter(operations().map(|(method, path, operation)| {
        let list = |name| operation[name].as_array().into_iter().flatten();
        let parameters = list("parameters").map(|parameter| {
            parameter["$ref"].as_str().map_or(parameter, |target| DOCUMENT.pointer(&target[1..]).unwrap())
        });
        let query = parameters.filter(|parameter| parameter["in"] == "query").map(|parameter| &parameter["name"]);
        let roles = list("x-roles").map(|role| role.as_str().unwrap()).collect();
        let query = query.map(|name| name.as_str().unwrap()).collect();
        (format!("{method} {path}"), roles, query, !operation["requestBody"].is_null())
    }));
    let differences = Vec::from_iter(served.symmetric_difference(&described));
    assert!(differences.is_empty(), "{differences:#?}");
    assert_eq!(served.len(), scotopic_appliance::routes().count());
}

#[test]
#[should_panic(expected = "cycles")]
fn a_field_that_the_file_lacks_is_noticed() {
    let head = "Content-Type: application/json".into();
    check(
        "POST /v1/qf/decrypt?set=a",
        b"file",
        &Answer { status: 200, head, body: br#"{"label":1,"cycles":9}"#.into() },
    );
}
