from hashlib import sha256

import pytest

from whoknows.errors import InvalidInput, TooLarge
from whoknows.formats import pack_folder, read


def test_a_folder_of_images_keeps_its_subfolders_as_meta(tmp_path, png):
    folder = tmp_path / "pets"
    for name, colour in [("cat/1.png", "red"), ("dog/1.PNG", "blue"), (".cache/2.png", "grey")]:
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(png(colour))
    (tmp_path / "private.png").write_bytes(png("black"))
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    pack_folder(folder, tmp_path / "upload")
    saved = []
    reading = read(tmp_path / "upload", "pets.zip", save_image=lambda b: saved.append(b) or "name")
    assert [(item.image, item.label, item.meta) for _, item in reading.items()] == [
        ("name", None, {"file": "cat/1.png", "folder": "cat"}),
        ("name", None, {"file": "dog/1.PNG", "folder": "dog"}),
    ]
    assert saved == [png("red"), png("blue")]


def test_folders_become_labels_on_request(items, zipped, png):
    content = zipped({"cat/1.png": png("red"), "__MACOSX/cat/._1.png": "x", "Thumbs.db": "x"})
    [item] = items(content, "a.zip", label="folder")
    assert (item.label, item.image) == ("cat", sha256(png("red")).hexdigest())


def test_a_table_names_its_images(items, zipped, png):
    table = "id,file name,label\na,img\\1.png,cat\nb,2.png,\n"
    files = {"set/t.csv": table, "set/img/1.png": png("red"), "set/img/2.png": png("blue")}
    first, second = items(zipped(files), "a.zip")
    assert (first.id, first.label) == ("a", "cat")
    assert second.image == sha256(png("blue")).hexdigest()
    del files["set/img/2.png"]
    with pytest.raises(InvalidInput, match=r"Row 3: the ZIP holds no images named '2\.png'"):
        items(zipped(files), "a.zip")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"page.png": "<html><script></script>"}, "page.png: the file is not a PNG"),
        ({"logo.svg": "<svg/>"}, "logo.svg: the file is not a PNG"),
        ({"a/../../up.png": ""}, "outside itself"),
        ({"/root.png": ""}, "outside itself"),
        ({"a.csv": "text\nx", "b.csv": "text\ny"}, "several tables"),
        ({"inner.zip": ""}, "no images and no table"),
    ],
)
def test_a_bad_archive_is_refused(items, zipped, files, message):
    with pytest.raises(InvalidInput, match=message):
        items(zipped(files), "a.zip")


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx"])
def test_an_archive_cannot_expand_without_bound(reading, zipped, name):
    with pytest.raises(TooLarge, match="unpacks to 20,000,000 bytes"):
        reading(zipped({"a.csv": bytes(20_000_000)}), name)


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.parquet"])
def test_a_truncated_binary_file_is_refused(reading, zipped, name):
    with pytest.raises(InvalidInput, match="cannot be read as"):
        reading(zipped({"a.csv": "text\nx"})[:40], name)


def test_each_text_file_is_one_item(items, zipped):
    files = {"bug/1.txt": "It\ncrashes\n", "2.TXT": "Très bon".encode("utf-16"), "3.txt": ""}
    assert [(item.text, item.meta) for item in items(zipped(files), "a.zip")] == [
        ("Très bon", {"file": "2.TXT"}),
        ("It\ncrashes", {"file": "bug/1.txt", "folder": "bug"}),
    ]
    assert items(zipped(files), "a.zip", label="folder")[1].label == "bug"
    with pytest.raises(TooLarge, match=r"long\.txt has over"):
        items(zipped(files | {"long.txt": "x" * 200_001}), "a.zip")


def test_a_message_names_the_folder_and_not_its_zip(tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("text\nx")
    pack_folder(tmp_path, tmp_path / "upload")
    with pytest.raises(InvalidInput, match=r"^tables holds several"):
        read(tmp_path / "upload", "tables.zip")
