<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" tests="3" failures="0" time="1.83" timestamp="2026-09-15T10:00:00">
  <testcase classname="shop.CartTest" name="adds" time="0.12"/>
  <testcase classname="shop.CartTest" name="refunds" time="1.4"/>
  <testcase classname="shop.CartTest" name="empties" time="0.31"/>
</testsuite>
