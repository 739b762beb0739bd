"""Debian's WordPress on MariaDB: 120 posts, with categories, tags and comments."""

import getpass
import json
import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hosting import PHP, Case, Site, need, php_server, run, running
from made_up import PEOPLE, moment, prose, titles

_INSTALL = "apt-get install wordpress wordpress-theme-twentytwentyone php-cli php-mysql mariadb-server"
_CONFIG = """<?php
define('DB_NAME', 'blog');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/db.sock');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', 'http://' . ($_SERVER['HTTP_HOST'] ?? '127.0.0.1'));
define('WP_SITEURL', WP_HOME);
define('COOKIEHASH', 'blog');
define('WP_DEFAULT_THEME', 'twentytwentyone');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
_OFFLINE = """<?php
add_filter('pre_http_request', fn() => new WP_Error('offline', 'Outbound requests are off.'));
add_filter('pre_wp_mail', '__return_false');
add_filter('pre_option_show_avatars', '__return_zero');
foreach (['core', 'plugins', 'themes'] as $part) remove_action('admin_init', "_maybe_update_$part");
"""
# Prints an editor's login cookies.
_FILL = """<?php
define('WP_INSTALLING', true);
require $argv[1] . '/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Field Notes', 'admin', 'admin@blog.invalid', true, '', wp_generate_password());
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%day%/%postname%/');
wp_delete_post(1, true);
$users = [];
$wpdb->query('START TRANSACTION');
foreach (json_decode(stream_get_contents(STDIN), true) as $post) {
    $name = $post['author'];
    $editor = $users[$name] ??= wp_insert_user(['user_login' => sanitize_title($name), 'role' => 'editor',
        'display_name' => $name, 'user_pass' => wp_generate_password()]);
    $id = wp_insert_post(['post_title' => $post['title'], 'post_content' => $post['text'],
        'post_date' => $post['date'], 'post_status' => 'publish', 'post_author' => $editor,
        'post_category' => [wp_create_category($post['category'])]]);
    wp_set_post_tags($id, $post['tags']);
    foreach ($post['comments'] as [$author, $text]) wp_insert_comment(['comment_post_ID' => $id,
        'comment_author' => $author, 'comment_content' => $text, 'comment_date' => $post['date']]);
}
delete_option('rewrite_rules');
$until = time() + DAY_IN_SECONDS;
$token = WP_Session_Tokens::get_instance($editor)->create($until);
echo json_encode([AUTH_COOKIE => wp_generate_auth_cookie($editor, $until, 'auth', $token),
    LOGGED_IN_COOKIE => wp_generate_auth_cookie($editor, $until, 'logged_in', $token)]);
$wpdb->query('COMMIT');
"""
_TERMS = """(SELECT GROUP_CONCAT(name) FROM wp_term_relationships
    JOIN wp_term_taxonomy USING (term_taxonomy_id)
    JOIN wp_terms USING (term_id) WHERE object_id = p.ID AND taxonomy = '{}')"""
_POSTS = f"""SELECT post_title, DATE(post_date), display_name, {_TERMS.format("category")},
    IFNULL({_TERMS.format("post_tag")}, ''), post_content, p.ID, post_name
    FROM wp_posts p JOIN wp_users u ON u.ID = post_author
    WHERE post_type = 'post' AND post_status = 'publish'"""
_FIELDS = ("title", "date", "author", "category", "tags", "text", "id", "slug")
# Drafts count: merely opening "Add New" or the dashboard makes one.
_STATE = """SELECT 'post', ID, post_type, post_status, post_title, post_modified, MD5(post_content)
    FROM wp_posts;
    SELECT 'comment', comment_ID, comment_approved, MD5(comment_content) FROM wp_comments;
    SELECT 'term', term_id, name FROM wp_terms;
    SELECT 'term of post', object_id, term_taxonomy_id FROM wp_term_relationships"""


def _posts() -> list[dict]:
    chance = random.Random(1)
    return [
        {
            "title": title,
            "date": f"{moment(number):%Y-%m-%d %H:%M:%S}",
            "author": chance.choice(PEOPLE),
            "category": chance.choice(["Travel", "Cooking", "Workshop", "Reading", "Weather"]),
            "tags": chance.sample(
                ["spring", "maps", "tools", "coast", "night", "diary"], chance.randrange(4)
            ),
            "text": prose(chance, chance.randint(2, 5)),
            "comments": [(chance.choice(PEOPLE), prose(chance, 1)) for _ in range(chance.randrange(3))],
        }
        for number, title in enumerate(titles(chance, 120))
    ]


@contextmanager
def serve(folder: Path, given_posts: list[dict] | None = None) -> Iterator[Site]:
    root, socket = folder / "www", folder / "db.sock"
    source = need("/usr/share/wordpress", _INSTALL)
    shutil.copytree(source, root, ignore=shutil.ignore_patterns(".htaccess"), ignore_dangling_symlinks=True)
    (root / "wp-config.php").write_text(_CONFIG)
    (root / "wp-content/mu-plugins").mkdir()
    (root / "wp-content/mu-plugins/offline.php").write_text(_OFFLINE)
    (folder / "fill.php").write_text(_FILL)
    (folder / "db").mkdir()
    database = [
        *(
            need("/usr/sbin/mariadbd", _INSTALL),
            "--no-defaults",
            f"--datadir={folder}/db",
            f"--socket={socket}",
        ),
        *(f"--user={getpass.getuser()}", "--skip-networking", "--skip-grant-tables"),
        *("--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"),
    ]

    def query(sql: str) -> list[list[str]]:
        lines = run("mariadb", "--no-defaults", f"--socket={socket}", "-NBe", f"USE blog; {sql}").splitlines()
        return [line.split("\t") for line in lines]

    def posts(*fields: str):
        def read() -> list[dict]:
            rows = (dict(zip(_FIELDS, row, strict=True)) for row in query(_POSTS))
            rows = (row | {"tags": row["tags"].split(",")} for row in rows)
            return [{name: row[name] for name in fields} for row in rows]

        return read

    def state() -> set:
        return set(map(tuple, query(_STATE)))

    with running(database, socket, folder / "db.log"):
        run("mariadb", "--no-defaults", f"--socket={socket}", "-e", "CREATE DATABASE blog")
        login = json.loads(run(*PHP, folder / "fill.php", root, input=json.dumps(given_posts or _posts())))
        cookies = folder / "cookies.txt"
        cookies.write_text("".join(f"127.0.0.1\tFALSE\t/\tFALSE\t0\t{n}\t{v}\n" for n, v in login.items()))
        listed = ("title", "date", "author", "category", "tags")
        cases = {
            "wordpress": Case("/", posts(*listed, "text"), r"^/(page/\d+|\d{4}/\d\d/\d\d/[^/]+)/$"),
            "wordpress-api": Case("/wp-json/wp/v2/posts", posts("title", "id", "slug", "date", "text")),
            "wordpress-admin": Case(
                "/wp-admin/edit.php", posts(*listed), flags=("--cookies", str(cookies)), state=state
            ),
            "wordpress-editor": Case(
                "/", posts(*listed, "text"), flags=("--cookies", str(cookies)), state=state
            ),
        }
        with php_server(root, folder) as backend:
            yield Site(backend, cases)
