use expect_test::{Expect, expect};
use serde_json::json;

use crate::project::Project;

fn check(fixture: &str, expected: Expect) {
    expected.assert_eq(&Project::new(fixture).text("patterns", json!({"operation": "search", "limit": 0})));
}

const FLASK: &str = r#"
//- app/__init__.py
import os
from flask import Flask
from . import auth, blog
def create_app():
    app = Flask(os.environ["APP_NAME"], os.getenv("MODE", "dev"))
    os.environ["WRITTEN"] = "1"
    app.register_blueprint(auth.bp)
    app.register_blueprint(blog.bp, url_prefix="/b")
    @app.get("/hello")
    def hello(): ...
    app.add_url_rule("/in", "in", auth.login)
//- app/auth.py
from flask import Blueprint
bp = Blueprint("auth", __name__, url_prefix="/auth")
@bp.route("/login", methods=("GET", "POST"))
def login(db, name):
    # TODO(web): limit attempts
    db.execute("SELECT * FROM user u"
               " JOIN role r ON r.id = u.role WHERE name = ?", (name,))
    return "Select a name from the list", {}.get("/not-a-request")
# @bp.route("/commented") is no TODO list
//- app/blog.py
from flask import Blueprint
bp = Blueprint("blog", __name__, url_prefix="/blog")
@bp.post("/<int:id>")
def update(db, id):
    db.execute(f"update post set seen = 1 where id = {id}")
//- tests/test_app.py
import requests
from unittest import mock
@mock.patch("app.auth.login")
def test_app(client, id):
    client.post("/auth/login?next=1"), client.post(f"/b/{id}"), client.delete("/hello")
    requests.get("https://example.com/hello")
def test_own(app, client):
    @app.post("/b/1")
    def own(): ...
    client.post("/b/1")
"#;

#[test]
fn flask() {
    check(
        FLASK,
        expect![[r#"
            app/__init__.py
              5 create_app: env APP_NAME
              5 create_app: env MODE
              9 route GET /hello -> create_app.hello
              11 create_app: route GET /in -> app/auth.py::login
            app/auth.py
              3 route GET /auth/login -> login
              3 route POST /auth/login -> login
              5 login: TODO limit attempts
              6 login: sql SELECT * FROM user u JOIN role r ON r.id = u.role WHERE name = ?
            app/blog.py
              3 route POST /b/<int:id> -> update
              5 update: sql update post set seen = 1 where id = {}
            tests/test_app.py
              5 test_app: request POST /auth/login?next=1 -> app/auth.py::login (may)
              5 test_app: request POST /b/{} -> app/blog.py::update (may)
              5 test_app: request DELETE /hello
              6 test_app: request GET https://example.com/hello
              8 route POST /b/1 -> test_own.own
              10 test_own: request POST /b/1 -> test_own.own (may)
        "#]],
    );
}

#[test]
fn files_as_windows_saves_them_give_the_same() {
    let search = |project: &Project| project.text("patterns", json!({"operation": "search"}));
    let saved = FLASK.replace('\n', "\r\n").replace(".py\r\n", ".py\n\u{feff}");
    assert_eq!(search(&Project::new(&saved)), search(&Project::new(FLASK)));
}

#[test]
fn lists_filters_and_summaries() {
    let project = Project::new(FLASK);
    let calls = [
        json!({}),
        json!({"id": "http.route", "where": ["method=post", "path=/auth/*"]}),
        json!({"where": "tables=role", "language": "python", "path": "app"}),
        json!({"where": "colour=red", "id": "todo"}),
        json!({"operation": "summary"}),
        json!({"operation": "summary", "by": "folder"}),
        json!({"operation": "summary", "by": "file", "limit": 1}),
    ];
    expect![[r#"
        http.route: 6  a route that a server declares, with its handler; fields: method, path, framework
        http.request: 5  a request that a client sends, with the routes that may answer; fields: method, url, client
        sql.statement: 2  a statement in a string or an SQL file; fields: operation, tables, text
        env.read: 2  a read of an environment variable; fields: name
        todo: 1  TODO, FIXME, HACK or XXX in a comment; fields: marker, assignee, text
        app/auth.py
          3 route POST /auth/login -> login
        app/auth.py
          6 login: sql SELECT * FROM user u JOIN role r ON r.id = u.role WHERE name = ?
        invalid_argument: `where` takes field=value, with one of: marker, assignee, text; got "colour=red"
        http.route: 6
        http.request: 5
        env.read: 2
        sql.statement: 2
        todo: 1
        app: 2 env.read, 5 http.route, 2 sql.statement, 1 todo
        tests: 5 http.request, 1 http.route
        tests/test_app.py: 5 http.request, 1 http.route
        1-1 of 4 shown; next: offset 1
    "#]]
    .assert_eq(&calls.map(|params| project.text("patterns", params)).concat());
    project.replace("app/auth.py", "\"/auth\"", "\"/account\"");
    assert_eq!(project.json("patterns", json!({"where": "path=/account/login"}))["total"], 2);
}

#[test]
fn django_and_fastapi() {
    check(
        r#"
//- site/urls.py
from django.urls import include, path
urlpatterns = [path("shop/", include("shop.urls"))]
//- shop/urls.py
from django.urls import path, re_path
from . import views
urlpatterns = [path("<int:id>/", views.detail, name="detail"), re_path(r"^all/$", views.All.as_view())]
//- shop/views.py
def detail(request, environ): return environ["PATH_INFO"]
class All: ...
//- api.py
from fastapi import APIRouter, FastAPI
USERS = "/users"
app, router = FastAPI(), None
users = APIRouter(prefix=USERS)
@users.get("/{id}")
async def user(id): ...
app.include_router(users, prefix="/v1")
"#,
        expect![[r#"
            api.py
              5 route GET /v1/users/{id} -> user
            shop/urls.py
              3 urlpatterns: route ANY /shop/<int:id>/ -> shop/views.py::detail
              3 urlpatterns: route ANY /shop/all/ -> shop/views.py::All
        "#]],
    );
}

#[test]
fn typescript() {
    check(
        r#"
//- server.ts
import express from "express";
import { users } from "./users";
const app = express();
const { PORT, HOST: host } = process.env;
app.use("/api/users", users);
app.get("/health", (req, res) => res.send(req.get("host") + process.env.VERSION));
app.get("port");
//- users.ts
import { Router } from "express";
export const users = Router();
function show() {}
users.get("/:id", auth, wrap(show));
users.route("/").get(show).post(function () { sql`INSERT INTO users (name) VALUES (${name})`; });
//- cats.controller.ts
import { Controller, Get } from "@nestjs/common";
@Controller("cats")
export class Cats {
  @Get(":id")
  one() {}
}
//- app/api/items/[id]/route.ts
export async function DELETE() {}
//- client.js
export function load(id, body, cache) {
  fetch(`/api/users/${id}`), fetch("/api/items/" + id, { method: "DELETE" }); /* FIXME: retry */
  axios.post("/api/users", body), api.get(`${base}/cats/1`), cache.get("/health");
}
//- page.html
<script>fetch("/health")</script>
"#,
        expect![[r#"
            app/api/items/[id]/route.ts
              1 route DELETE /api/items/[id] -> DELETE
            cats.controller.ts
              4 route GET /cats/:id -> Cats.one
            client.js
              2 load: request GET /api/users/{} -> users.ts::show (may)
              2 load: request DELETE /api/items/{} -> app/api/items/[id]/route.ts::DELETE (may)
              2 load: FIXME retry
              3 load: request POST /api/users -> users.ts:5 (may)
              3 load: request GET {}/cats/1 -> cats.controller.ts::Cats.one (may)
            page.html
              1 script: request GET /health -> server.ts:6 (may)
            server.ts
              4 host: env PORT
              4 host: env HOST
              6 route GET /health -> server.ts:6
              6 env VERSION
            users.ts
              4 route GET /api/users/:id -> show
              5 route GET /api/users/ -> show
              5 route POST /api/users/ -> users.ts:5
              5 sql INSERT INTO users (name) VALUES ({})
        "#]],
    );
}

#[test]
fn rust() {
    check(
        r#"
//- src/main.rs
use axum::{Router, routing::get};
async fn list() {}
async fn create() {}
fn users() -> Router {
    Router::new().route("/", get(list).post(create)).route("/{id}", get(|| async { ')' }))
}
fn main() {
    let app = Router::new().nest("/users", users()).nest("/v2", Router::new().route("/all", get(list)));
    let _ = (std::env::var("PORT"), env!("CARGO_PKG_NAME"), sqlx::query!(r"DELETE FROM users"));
    client.get(format!("http://localhost:3000/users/{}", 1));
}
//- src/actix.rs
use actix_web::{get, web, App};
#[get("/hello")]
async fn hello() {}
async fn echo() {}
fn app() {
    App::new().service(web::scope("/api").service(hello).route("/echo", web::post().to(echo)));
}
"#,
        expect![[r#"
            src/actix.rs
              2 route GET /api/hello -> hello
              6 app: route POST /api/echo -> echo
            src/main.rs
              5 users: route GET /users/ -> list
              5 users: route POST /users/ -> create
              5 route GET /users/{id} -> users
              8 main: route GET /v2/all -> list
              9 main: env PORT
              9 main: env CARGO_PKG_NAME
              9 main: sql DELETE FROM users
              10 main: request GET http://localhost:3000/users/{} -> users (may)
        "#]],
    );
}

#[test]
fn go() {
    check(
        r#"
//- go.mod
module shop
//- main.go
package main
import ("net/http"; "os"; "github.com/gin-gonic/gin")
func show(c *gin.Context) { c.Get("user") }
func main() {
	r := gin.Default()
	v1 := r.Group("/v1")
	users := v1.Group("/users")
	users.GET("/:id", auth(), show)
	r.Run(os.Getenv("PORT"))
	http.NewRequest(http.MethodGet, "/v1/users/1", nil)
}
//- plain.go
package main
import ("net/http"; "github.com/go-chi/chi/v5")
func serve(r chi.Router) {
	http.HandleFunc("POST /items", func(w http.ResponseWriter, r *http.Request) {})
	r.Route("/books", func(r chi.Router) { r.Get("/{id}", show) })
	http.Post("http://localhost/items", "text/plain", nil)
	db.Query(`SELECT id
		FROM books`)
}
"#,
        expect![[r#"
            main.go
              8 main: route GET /v1/users/:id -> show
              9 main: env PORT
              10 main: request GET /v1/users/1 -> show (may)
            plain.go
              4 route POST /items -> serve
              5 serve: route GET /books/{id} -> main.go::show
              6 request POST http://localhost/items -> serve (may)
              7 serve: sql SELECT id FROM books
        "#]],
    );
}

#[test]
fn java_and_sql() {
    check(
        r#"
//- Users.java
@RestController
@RequestMapping("/users")
class Users {
    @GetMapping
    List<User> all() { return jdbc.query("SELECT * " + "FROM users WHERE id = " + id + " LIMIT 1"); }
    @RequestMapping(value = {"/{id}", "/by/{id}"}, method = RequestMethod.PUT)
    void put() { restTemplate.getForObject("/books/" + System.getenv("BOOK"), String.class); }
}
//- Books.java
@Path("books")
class Books {
    @GET @Path("{id}")
    Book one() { return HttpRequest.newBuilder().uri(URI.create("http://localhost/users/1")).PUT(body).build(); }
}
//- schema.sql
-- TODO index the name
create table if not exists users (id int);
CREATE INDEX by_id ON users (id);
"#,
        expect![[r#"
            Books.java
              3 route GET /books/{id} -> Books.one
              4 Books.one: request PUT http://localhost/users/1 -> Users.java::Users.put (may)
            Users.java
              4 route GET /users -> Users.all
              5 Users.all: sql SELECT * FROM users WHERE id = {} LIMIT 1
              6 route PUT /users/{id} -> Users.put
              6 route PUT /users/by/{id} -> Users.put
              7 Users.put: request GET /books/{} -> Books.java::Books.one (may)
              7 Users.put: env BOOK
            schema.sql
              1 TODO index the name
              2 users: sql create table if not exists users (id int);
              3 by_id: sql CREATE INDEX by_id ON users (id);
        "#]],
    );
}
